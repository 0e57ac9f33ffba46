// Half floats without Float16Array, which Node 20 lacks.
const { Float32Array, Uint16Array } = globalThis;
const { abs, floor, log2, max, round } = Math;
const { isFinite, isNaN, NaN: NOT_A_NUMBER, POSITIVE_INFINITY: INFINITY } = Number;

/** The bits of a half float next to a value that is in range, or not finite. */
function bitsOf(value) {
  const sign = value < 0 ? 0x8000 : 0;
  if (!isFinite(value)) return isNaN(value) ? 0x7e00 : sign | 0x7c00;
  const exponent = max(floor(log2(abs(value))), -14);
  return sign | ((exponent + 14) * 1024 + round(abs(value) * 2 ** (10 - exponent)));
}

function valueOf(bits) {
  const size = bits & 0x7fff;
  if (size > 0x7c00) return NOT_A_NUMBER;
  const exponent = max(size >> 10, 1);
  const magnitude =
    size === 0x7c00 ? INFINITY : (size - (exponent - 1) * 1024) * 2 ** (exponent - 25);
  return bits === size ? magnitude : -magnitude;
}

export const toHalves = (tensor) => ({
  ...tensor,
  data: Uint16Array.from(tensor.data, bitsOf),
  dtype: 'float16',
});

/** A tensor of either type as float32. */
export function widened({ data, shape, dtype }) {
  if (dtype !== 'float16') return { data, shape };
  const bits = new Uint16Array(data.buffer, data.byteOffset, data.length);
  return { data: Float32Array.from(bits, valueOf), shape };
}
