import { explained, Failure, npmTool, say, statusOf } from './commands.js';
import { ensureInstalled, fromCondaForge } from './installers.js';
import { inProject } from './paths.js';
import { filesAt } from './stale.js';
import { tidy } from './tidy.js';
import { versionOf } from './toolchain.js';

// Layout and checks change between major versions, so no other one will do.
const CLANG_TOOLS_MAJOR = '21';

const cFiles = () =>
  ['src', 'test', 'bench']
    .flatMap((dir) => filesAt(inProject(dir)))
    .filter((file) => /\.[ch]$/.test(file));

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

/**
 * Runs every command, even after one has failed, so that one run shows all there is to fix.
 * @param {Record<string, string[] | ((env: NodeJS.ProcessEnv) => Promise<number>)>} commands
 */
async function runAll(commands) {
  const env = await clangToolsEnvironment();
  const failed = [];
  for (const [name, command] of Object.entries(commands)) {
    say(`running ${name}`);
    const status = Array.isArray(command) ? await statusOf(command, { env }) : await command(env);
    if (typeof status === 'string') throw new Failure(`${name} was stopped by ${status}`);
    if (status !== 0) failed.push(name);
  }
  if (failed.length > 0) throw new Failure(`failed: ${failed.join(', ')}`);
}

export const lint = () =>
  runAll({
    'clang-format': ['clang-format', '--dry-run', '-Werror', ...cFiles()],
    Prettier: [...npmTool('prettier'), '--check', '.'],
    tsc: [...npmTool('tsc'), '--strict'],
    ESLint: [...npmTool('eslint'), '--max-warnings=0'],
    'clang-tidy': (env) => tidy(cFiles(), env),
  });

export const format = () =>
  runAll({
    'clang-format': ['clang-format', '-i', ...cFiles()],
    Prettier: [...npmTool('prettier'), '--write', '--log-level=warn', '.'],
  });
