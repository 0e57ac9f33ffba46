import { join } from 'node:path';
import { explained, Failure, npmTool, outputOf, say, statusOf } from './commands.js';
import { ensureInstalled, fromCondaForge } from './installers.js';
import { inProject } from './paths.js';
import { filesAt } from './stale.js';
import { versionOf } from './toolchain.js';
import { CMAKE_DIR, configure } from './wasm.js';

// Layout and checks change between major versions, so no other one will do.
const CLANG_TOOLS_MAJOR = '21';

const cFiles = () =>
  ['src', 'test'].flatMap((dir) => filesAt(inProject(dir))).filter((file) => /\.[ch]$/.test(file));

// The clang package brings the compiler's own headers, wasm_simd128.h among them.
export const pinnedClang = fromCondaForge(
  ['clang-tools', 'clang'].map((name) => `${name}=${CLANG_TOOLS_MAJOR}.1.8`),
);

async function clangToolsEnvironment() {
  const works = (/** @type {NodeJS.ProcessEnv} */ env) =>
    ['clang-format', 'clang-tidy'].every((tool) =>
      versionOf(tool, env)?.startsWith(`${CLANG_TOOLS_MAJOR}.`),
    );
  if (works(process.env)) return process.env;
  return explained(
    `Put clang-format and clang-tidy ${CLANG_TOOLS_MAJOR} on PATH, or install micromamba.`,
    () => ensureInstalled(pinnedClang, works),
  );
}

/** clang-tidy checks a file once for each build that compiles it, so it sees every SIMD header. */
async function clangTidyCommand() {
  const env = await configure(inProject(), CMAKE_DIR);
  // The target and system headers that emcc would add.
  const sysroot = join(String(outputOf(['em-config', 'CACHE'], { env })), 'sysroot');
  const flags = ['--target=wasm32-unknown-emscripten', `--sysroot=${sysroot}`];
  const sources = filesAt(inProject('src')).filter((file) => file.endsWith('.c'));
  const extra = flags.map((flag) => `--extra-arg-before=${flag}`);
  return ['clang-tidy', '--quiet', '-p', CMAKE_DIR, ...extra, ...sources];
}

/**
 * Runs every command, even after one has failed, so that one run shows all there is to fix.
 * @param {Record<string, string[]>} commands
 */
async function runAll(commands) {
  const env = await clangToolsEnvironment();
  const failed = [];
  for (const [name, command] of Object.entries(commands)) {
    say(`running ${name}`);
    const status = await statusOf(command, { env });
    if (typeof status === 'string') throw new Failure(`${name} was stopped by ${status}`);
    if (status !== 0) failed.push(name);
  }
  if (failed.length > 0) throw new Failure(`failed: ${failed.join(', ')}`);
}

export const lint = async () =>
  runAll({
    'clang-format': ['clang-format', '--dry-run', '-Werror', ...cFiles()],
    Prettier: [...npmTool('prettier'), '--check', '.'],
    tsc: [...npmTool('tsc'), '--strict'],
    ESLint: [...npmTool('eslint'), '--max-warnings=0'],
    'clang-tidy': await clangTidyCommand(),
  });

export const format = () =>
  runAll({
    'clang-format': ['clang-format', '-i', ...cFiles()],
    Prettier: [...npmTool('prettier'), '--write', '--log-level=warn', '.'],
  });
