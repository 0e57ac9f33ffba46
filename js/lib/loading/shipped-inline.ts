/**
 * For Rollup, Vite and Turbopack, which set the same export conditions. Rollup leaves .wasm files
 * behind, and refuses an import() when it is to write one file. The other two carry the files.
 */
import type { Build } from '../types.ts';
import relaxedArm from './lanewise-relaxed-arm.base64.js';
import relaxedX86 from './lanewise-relaxed-x86.base64.js';
import scalar from './lanewise-scalar.base64.js';
import simdArm from './lanewise-simd-arm.base64.js';
import simdX86 from './lanewise-simd-x86.base64.js';
import { compileBase64, type Compiled } from './modules.ts';
import { compileShipped as compileFile } from './shipped-files.ts';

function compileInline(build: Build, shares: boolean): Promise<Compiled> {
  const texts: Record<Build, string> = {
    scalar,
    'simd-x86': simdX86,
    'simd-arm': simdArm,
    'relaxed-x86': relaxedX86,
    'relaxed-arm': relaxedArm,
  };
  return compileBase64(texts[build], build, shares);
}

// Vite and Turbopack fill these in, and drop the copies once they can tell that the test is true.
// Vite before version 8 can tell only from the first spelling, and Turbopack only from the second.
export const compileShipped = (build: Build, shares: boolean): Promise<Compiled> =>
  (import.meta.env?.PROD && !import.meta.env.SSR) ||
  (import.meta.env && import.meta.env.PROD && !import.meta.env.SSR)
    ? compileFile(build, shares)
    : compileInline(build, shares);
