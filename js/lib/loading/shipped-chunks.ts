/** The package's modules as JavaScript, for bundlers that leave .wasm files behind. */
import type { Build } from '../types.ts';
import { compileBase64, loading, type Compiled } from './modules.ts';

// A bundler that splits code makes a chunk of each, so that a page fetches only one.
const CHUNKS: Record<Build, () => Promise<{ default: string }>> = {
  scalar: () => import('./lanewise-scalar.base64.js'),
  'simd-x86': () => import('./lanewise-simd-x86.base64.js'),
  'simd-arm': () => import('./lanewise-simd-arm.base64.js'),
  'relaxed-x86': () => import('./lanewise-relaxed-x86.base64.js'),
  'relaxed-arm': () => import('./lanewise-relaxed-arm.base64.js'),
};

export async function compileShipped(build: Build, shares: boolean): Promise<Compiled> {
  const chunk = await loading(`lanewise-${build}.base64.js`, CHUNKS[build]);
  return compileBase64(chunk.default, build, shares);
}
