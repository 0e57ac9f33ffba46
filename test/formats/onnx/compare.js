import { widened } from '../../operators/network/half-bits.js';
import { assertClose } from '../../support/compare.js';

/** Throws unless types and shapes are equal, and values within the tolerance. Integers are exact. */
export function assertSameTensor(actual, expected, label, { relative, absolute }) {
  if (actual.dtype !== expected.dtype) {
    throw new Error(`${label}: dtype ${actual.dtype}, expected ${expected.dtype}`);
  }
  if (!expected.dtype.startsWith('float')) {
    const [got, wanted] = [actual, expected].map(({ shape, data }) => `[${shape}] of ${data}`);
    if (got === wanted) return;
    throw new Error(`${label}: ${got.slice(0, 200)}, expected ${wanted.slice(0, 200)}`);
  }
  const { data, shape } = widened(expected);
  const tolerance = data.map((value) =>
    Number.isFinite(value) ? absolute + relative * Math.abs(value) : 0,
  );
  assertClose(widened(actual), { data, shape, tolerance }, label);
}
