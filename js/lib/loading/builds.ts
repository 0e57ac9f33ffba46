/** Finds which builds this engine and processor can run. */
import type { Build } from '../types.ts';

export const BUILDS: readonly Build[] = [
  'relaxed-x86',
  'simd-x86',
  'relaxed-arm',
  'simd-arm',
  'scalar',
];

/** A module that exports, as '', one function of type (f32) -> i32 with this code. */
// prettier-ignore
const probe = (...code: number[]): Uint8Array<ArrayBuffer> => Uint8Array.of(
  0, 0x61, 0x73, 0x6d, 1, 0, 0, 0,
  1, 6, 1, 0x60, 1, 0x7d, 1, 0x7f,
  3, 2, 1, 0,
  7, 4, 1, 0, 0, 0,
  10, code.length + 4, 1, code.length + 2, 0, ...code, 0x0b,
);

const ARGUMENT = [0x20, 0];
const SPLAT_ARGUMENT = [...ARGUMENT, 0xfd, 0x13];
const ANY_TRUE = [0xfd, 0x53];
const RELAXED_MADD = [0xfd, 0x85, 0x02];
const SUBTRACT = 0x93;
const FLOAT_BITS = 0xbc;

/** Infinity minus infinity gives the processor's own NaN, whose sign bit only x86 sets. */
function isX86(): boolean {
  const module = new WebAssembly.Module(probe(...ARGUMENT, ...ARGUMENT, SUBTRACT, FLOAT_BITS));
  const minusItself = new WebAssembly.Instance(module).exports[''] as (value: number) => number;
  return minusItself(Infinity) < 0;
}

/** The builds that this engine can run, best first. */
export function supportedBuilds(): Build[] {
  const threeVectors = [...SPLAT_ARGUMENT, ...SPLAT_ARGUMENT, ...SPLAT_ARGUMENT];
  const features: ('relaxed' | 'simd')[] = [];
  if (WebAssembly.validate(probe(...threeVectors, ...RELAXED_MADD, ...ANY_TRUE))) {
    features.push('relaxed');
  }
  if (WebAssembly.validate(probe(...SPLAT_ARGUMENT, ...ANY_TRUE))) features.push('simd');
  const families = isX86() ? (['x86', 'arm'] as const) : (['arm', 'x86'] as const);
  const vectorised = families.flatMap((family) =>
    features.map((feature) => `${feature}-${family}` as const),
  );
  return [...vectorised, 'scalar'];
}
