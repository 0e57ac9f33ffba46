/** The package's modules as .wasm files: beside this one, or wherever a bundler has moved them. */
import type { Build } from '../types.ts';
import { compileModule, type Compiled } from './modules.ts';

// Bundlers find a file only where its URL is spelt out like this.
const FILES: Record<Build, () => URL> = {
  scalar: () => new URL('./lanewise-scalar.wasm', import.meta.url),
  'simd-x86': () => new URL('./lanewise-simd-x86.wasm', import.meta.url),
  'simd-arm': () => new URL('./lanewise-simd-arm.wasm', import.meta.url),
  'relaxed-x86': () => new URL('./lanewise-relaxed-x86.wasm', import.meta.url),
  'relaxed-arm': () => new URL('./lanewise-relaxed-arm.wasm', import.meta.url),
};

function urlOf(build: Build): URL {
  try {
    return FILES[build]();
  } catch (cause) {
    const reason = 'this bundle has no import.meta.url, so pass the file to load({ wasm })';
    throw new Error(`lanewise could not find lanewise-${build}.wasm: ${reason}`, { cause });
  }
}

export const compileShipped = async (build: Build, shares: boolean): Promise<Compiled> =>
  compileModule(urlOf(build), [build], shares);
