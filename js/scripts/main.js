// Every npm script starts here. Nothing imported here may need node_modules before it is installed.
import { buildLibrary, bundleProgram } from './bundles.js';
import { Failure, npmTool, say, statusOf } from './commands.js';
import { installDependencies } from './dependencies.js';
import { format, lint } from './lint.js';
import { withLock } from './lock.js';
import { buildNativeRace } from './native.js';
import { inProject } from './paths.js';
import { buildAllWasm } from './wasm.js';

const [task, ...args] = process.argv.slice(2);
const nodeMajor = parseInt(process.versions.node);

/** @param {() => Promise<void>} action */
const withDependencies = (action) =>
  withLock(inProject('build/lock'), async () => {
    await installDependencies();
    await action();
  });

const build = () =>
  withDependencies(async () => {
    await buildAllWasm();
    await buildLibrary();
  });

/**
 * Hands the user's arguments to a program that speaks for itself, and passes on its exit code.
 * @param {string[]} command
 * @param {string} [cwd]
 */
async function launch(command, cwd = inProject()) {
  const status = await statusOf([...command, ...args], { cwd });
  if (typeof status === 'string') throw new Failure(`stopped by ${status}`);
  process.exitCode = status;
}

/**
 * Builds the library and a TypeScript program that uses it, then runs that.
 * @param {string} entry
 * @param {string} [cwd]
 */
async function buildAndLaunch(entry, cwd) {
  await build();
  await launch([process.execPath, await bundleProgram(entry)], cwd);
}

async function launchJest() {
  const [node, jest] = npmTool('jest');
  // Jest's workers inherit these flags. Later Nodes have relaxed SIMD on and refuse its flag.
  const flags = ['--experimental-vm-modules'];
  if (nodeMajor === 20) flags.push('--experimental-wasm-relaxed-simd');
  await launch([node, ...flags, jest]);
}

/** @type {Record<string, () => Promise<void>>} */
const tasks = {
  async build() {
    await build();
    say('dist/ is up to date');
  },
  // npm runs this after installing in a clone: the user's own, which should need no compiler, or
  // the one that it makes to install from git, where it sets this variable. A `prepare` script
  // would do too, but npm warns of that as an install script to all who install the tarball.
  async postprepare() {
    if (process.env._PACOTE_NO_PREPARE_) await build();
  },
  // npm moves to the project's root, but the user's paths start from where they typed.
  start: () => buildAndLaunch('js/examples/photo.ts', process.env.INIT_CWD ?? process.cwd()),
  demo: () => buildAndLaunch('js/examples/demo.ts'),
  test: () => build().then(launchJest),
  // The suites that compile C for this machine need no WebAssembly.
  jest: () => withDependencies(async () => {}).then(launchJest),
  fuzz: () => launch([process.execPath, 'test/fuzz/main.js']),
  async 'check:onnx'() {
    await build();
    const script = inProject('test/formats/onnx/node-cases.js');
    await launch([process.execPath, script], process.env.INIT_CWD);
  },
  'bench:sweep': () => buildAndLaunch('bench/sweep/main.ts'),
  bench: () => buildAndLaunch('bench/main.ts'),
  async 'bench:native'() {
    await withDependencies(buildNativeRace);
    await launch([process.execPath, await bundleProgram('bench/native/main.ts')]);
  },
  // The examples and benchmarks are checked against the declarations in dist/.
  lint: () => withDependencies(() => buildLibrary().then(lint)),
  format: () => withDependencies(format),
};

try {
  if (nodeMajor < 20) throw new Failure(`needs Node 20 or later, and this is ${process.version}`);
  if (process.platform === 'win32') throw new Failure('on Windows, build from source inside WSL');
  await tasks[task]();
} catch (error) {
  if (!(error instanceof Failure)) throw error;
  say(error.message);
  process.exitCode = 1;
}
