import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import { outputOf, run, say } from './commands.js';
import { inProject, packageVersion } from './paths.js';
import { whenStale } from './stale.js';
import { generatorOf, toolchainEnvironment, versionOf } from './toolchain.js';

const BUILDS = ['scalar', 'simd-x86', 'simd-arm', 'relaxed-x86', 'relaxed-arm'];

const CMAKE_DIR = inProject('build/wasm');

/** @param {string} build */
const fileOf = (build) => `lanewise-${build}.wasm`;

/** @param {string} build */
const embeddedFileOf = (build) => `lanewise-${build}.base64.js`;

/**
 * An empty custom section, by whose name js/lib/loading/modules.ts knows a module that it is handed.
 * @param {string} build
 */
function labelOf(build) {
  const name = Buffer.from(`lanewise ${packageVersion()} ${build}`);
  return Buffer.from([0, name.length + 1, name.length, ...name]);
}

/**
 * Writes a module as JavaScript, for bundlers that carry no other kind of file along.
 * @param {string} build
 */
function embed(build) {
  const text = readFileSync(inProject('dist', fileOf(build)), 'base64');
  writeFileSync(inProject('dist', embeddedFileOf(build)), `export default "${text}";\n`);
}

/**
 * Configures a CMake folder and gives the environment to build it in.
 * @param {string} sourceDir
 * @param {string} cmakeDir
 */
async function configure(sourceDir, cmakeDir) {
  const env = await toolchainEnvironment();
  const generator = String(generatorOf(env));
  const emscripten = outputOf(['em-config', 'EMSCRIPTEN_ROOT'], { env });
  const tools = `Emscripten ${versionOf('emcc', env)}, CMake ${versionOf('cmake', env)}`;
  say(`using ${tools} and ${generator}`);

  // CMake cannot change the compiler, generator or place of a folder that it has configured.
  const identity = JSON.stringify([tools, generator, emscripten, sourceDir, cmakeDir]);
  const record = join(cmakeDir, 'configured-with.json');
  if (!existsSync(record) || readFileSync(record, 'utf8') !== identity) {
    rmSync(cmakeDir, { recursive: true, force: true });
  }
  const options = ['-G', generator, '-DCMAKE_BUILD_TYPE=Release', '--log-level=WARNING'];
  await run(['emcmake', 'cmake', '-S', sourceDir, '-B', cmakeDir, ...options], { env });
  writeFileSync(record, identity);
  return env;
}

/**
 * @param {string[]} builds
 * @param {string} sourceDir
 * @param {string} cmakeDir
 * @param {string} outDir
 */
async function compile(builds, sourceDir, cmakeDir, outDir) {
  const env = await configure(sourceDir, cmakeDir);
  say(`compiling ${builds.join(', ')}`);
  const targets = builds.map((build) => `lanewise-${build}`);
  const jobs = String(availableParallelism());
  await run(['cmake', '--build', cmakeDir, '--parallel', jobs, '--target', ...targets], { env });

  mkdirSync(outDir, { recursive: true });
  const optimize = (/** @type {string} */ build) => {
    const [input, output] = [join(cmakeDir, fileOf(build)), join(outDir, fileOf(build))];
    const step = { stamp: `${input}.stamp`, inputs: [input], outputs: [output] };
    return whenStale(step, async () => {
      say(`optimizing ${fileOf(build)}`);
      await run([process.execPath, inProject('js/scripts/shrink.js'), input, output]);
      appendFileSync(output, labelOf(build));
    });
  };
  await Promise.all(builds.map(optimize));
}

/** Brings every dist/lanewise-NAME.wasm up to date. */
export function buildAllWasm() {
  const inputs = ['src', 'CMakeLists.txt'];
  const outputs = [...BUILDS.map(fileOf), ...BUILDS.map(embeddedFileOf)].map((file) =>
    join('dist', file),
  );
  return whenStale({ stamp: 'build/wasm.stamp', inputs, outputs }, async () => {
    await compile(BUILDS, inProject(), CMAKE_DIR, inProject('dist'));
    BUILDS.forEach(embed);
  });
}

/**
 * Compiles one build of another source tree just as the shipped ones are, and gives its path.
 * @param {string} build 'scalar', 'simd-x86', ...
 * @param {string} sourceDir A folder with CMakeLists.txt and src/.
 * @param {string} outDir Gets lanewise-BUILD.wasm, and CMake's files in cmake-build/.
 */
export async function buildWasm(build, sourceDir, outDir) {
  await compile([build], resolve(sourceDir), resolve(outDir, 'cmake-build'), resolve(outDir));
  return resolve(outDir, fileOf(build));
}
