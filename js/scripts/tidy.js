import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, relative } from 'node:path';
import { outputOf, say } from './commands.js';
import { installOnednn } from './native.js';
import { inProject } from './paths.js';
import { toolchainEnvironment } from './toolchain.js';

/** @param {string} name */
const simdHeader = (name) => `-DLW_SIMD_HEADER="simd/${name}.h"`;

/**
 * One clang-tidy command for each source file, and one more for each SIMD header.
 * @param {string[]} sources
 */
async function commandsFor(sources) {
  const cache = outputOf(['em-config', 'CACHE'], { env: await toolchainEnvironment() });
  const sysroot = join(String(cache), 'sysroot');
  const wasm = ['--target=wasm32-unknown-emscripten', `--sysroot=${sysroot}`, '-msimd128'];
  const host = ['-D_DEFAULT_SOURCE', '-Itest/native', '-DLW_METAL'];
  /** @type {[string, string[]][]} The first that a path starts with applies. */
  const flagsByPath = [
    ['src/kernels/', [...wasm, simdHeader('wasm')]],
    ['src/wasm/', wasm],
    ['src/metal/absent.c', []],
    ['bench/native/onednn.c', [...host, '-isystem', join(await installOnednn(), 'include')]],
    ['bench/native/xnnpack.c', [...host, '-idirafter', '/usr/include']],
    ['', host],
  ];
  // Emscripten's C library stands in for those of other processors, which few machines have.
  const foreign = (/** @type {string} */ processor) => [
    ...[`--target=${processor}-linux-musl`, '-ffreestanding', '-nostdlibinc'],
    ...['-idirafter', join(sysroot, 'include'), '-DLW_ISA=any'],
  ];
  const headers = [
    [...wasm, simdHeader('scalar')],
    [...wasm, simdHeader('wasm'), '-mrelaxed-simd', '-DLW_TUNE_ARM'],
    ...['sse2', 'avx2', 'avx512'].map((name) => [
      ...foreign('x86_64'),
      ...['-march=x86-64-v4', simdHeader(name)],
    ]),
    ...['neon', 'neon_half'].map((name) => [
      ...foreign('aarch64'),
      ...['-march=armv8.2-a+fp16', simdHeader(name)],
    ]),
  ];

  /** @type {(file: string, flags?: string[]) => string[]} */
  const command = (
    file,
    flags = flagsByPath.find(([path]) => file.startsWith(path))?.[1] ?? [],
  ) => [...['--quiet', file, '--', '-std=c11', '-O2', '-Isrc'], ...flags];
  return [
    ...sources.map((file) => command(file)),
    ...headers.map((flags) => command('src/kernels/table.c', flags)),
  ];
}

/** @param {string} file */
function hasItsHeaders(file) {
  const needsXnnpack = file === 'bench/native/xnnpack.c' && process.env.CI !== 'true';
  if (!needsXnnpack || existsSync('/usr/include/xnnpack.h')) return true;
  say(`skipping ${file}, which needs libxnnpack-dev`);
  return false;
}

/**
 * Runs clang-tidy on every core, prints what it finds, and gives the number of runs that failed.
 * @param {string[]} files
 * @param {NodeJS.ProcessEnv} env
 */
export async function tidy(files, env) {
  const sources = files.filter((file) => file.endsWith('.c'));
  const paths = sources.map((file) => relative(inProject(), file)).filter(hasItsHeaders);
  const waiting = (await commandsFor(paths)).values();
  let failures = 0;
  async function takeTurns() {
    for (const args of waiting) {
      await new Promise((resolve) => {
        execFile('clang-tidy', args, { cwd: inProject(), env }, (error, findings) => {
          if (error) process.stderr.write(findings || error.message);
          resolve((failures += error ? 1 : 0));
        });
      });
    }
  }
  await Promise.all(Array.from({ length: availableParallelism() }, takeTurns));
  return failures;
}
