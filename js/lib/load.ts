import { readWasm } from '#read-wasm';
import { supportedBuilds } from './builds.ts';
import { checkChoice, checkFields, checkInteger } from './checks.ts';
import { Engine } from './engine.ts';
import type { Exports } from './exports.ts';
import { makeInstance } from './instance.ts';
import type { Build, Lanewise, LoadOptions } from './types.ts';

// Bundlers find a file only where its URL is spelt out like this.
const FILES: Record<Build, () => URL> = {
  scalar: () => new URL('./lanewise-scalar.wasm', import.meta.url),
  'simd-x86': () => new URL('./lanewise-simd-x86.wasm', import.meta.url),
  'simd-arm': () => new URL('./lanewise-simd-arm.wasm', import.meta.url),
  'relaxed-x86': () => new URL('./lanewise-relaxed-x86.wasm', import.meta.url),
  'relaxed-arm': () => new URL('./lanewise-relaxed-arm.wasm', import.meta.url),
};

async function instantiate(url: URL): Promise<Exports> {
  try {
    const { instance } = await WebAssembly.instantiate(await readWasm(url));
    return instance.exports as unknown as Exports;
  } catch (cause) {
    throw new Error(`could not load ${url.href}: ${String(cause)}`, { cause });
  }
}

/** Loads an independent instance, by default of the best build for this engine and processor. */
export async function load(options?: LoadOptions): Promise<Lanewise> {
  const { build: wanted, threads } = checkFields('the options of load', options, [
    'build',
    'threads',
  ]);
  if (threads !== undefined && threads !== 'auto')
    checkInteger("threads, unless 'auto',", threads, 1);
  const builds = supportedBuilds();
  const build = builds[Math.max(checkChoice('build', wanted, builds, ' on this engine') - 1, 0)];
  return makeInstance(new Engine(await instantiate(FILES[build]())), build);
}
