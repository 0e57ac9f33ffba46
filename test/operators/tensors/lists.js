// Tensors of any dtype as { shape, dtype, values }, where `values` is a plain array: of bigints for
// integers, and of numbers for floats and booleans.
import { elementCount } from '../../support/random.js';
import { toHalves, widened } from '../network/half-bits.js';

// Jest's sandbox makes each look-up of a global slow, so hot loops use these copies.
const { BigInt, Number, Math } = globalThis;

export const FLOATS = ['float32', 'float16'];
export const INTEGERS = ['int8', 'uint8', 'int32', 'int64'];
export const DTYPES = [...FLOATS, ...INTEGERS, 'bool'];

const ARRAYS = {
  float32: Float32Array,
  float16: Float32Array,
  int8: Int8Array,
  uint8: Uint8Array,
  int32: Int32Array,
  int64: BigInt64Array,
  bool: Uint8Array,
};
const BITS = { int8: 8, uint8: 8, int32: 32, int64: 64 };

export const isInteger = (dtype) => dtype in BITS;

export const wrapped = (dtype, value) =>
  dtype === 'uint8' ? BigInt.asUintN(8, value) : BigInt.asIntN(BITS[dtype], value);

export function rangeOf(dtype) {
  const lowest = dtype === 'uint8' ? 0n : -(1n << BigInt(BITS[dtype] - 1));
  return [lowest, wrapped(dtype, lowest - 1n)];
}

/** As the library takes it. */
export function packed({ shape, dtype, values }) {
  const data = ARRAYS[dtype].from(dtype === 'int64' ? values : values.map(Number));
  return dtype === 'float16' ? toHalves({ data, shape }) : { data, shape, dtype };
}

export function unpacked(tensor) {
  const { shape, dtype } = tensor;
  const values = [...widened(tensor).data];
  return { shape, dtype, values: isInteger(dtype) ? values.map(BigInt) : values };
}

/** Rounds the values to the dtype. */
export const listOf = (dtype, values, shape = [values.length]) =>
  unpacked(packed({ shape, dtype, values }));

export const upTo = (count) => [...Array(count).keys()];

/** Calls `element` with each index in turn, and gives the results. */
export function eachIndex(shape, element) {
  const index = shape.map(() => 0);
  return upTo(elementCount(shape)).map(() => {
    const result = element(index);
    for (let axis = shape.length - 1; axis >= 0 && ++index[axis] === shape[axis]; axis--) {
      index[axis] = 0;
    }
    return result;
  });
}

/** Shapes line up at their ends, and an index wraps round each size. */
export function offsetOf(shape, index) {
  const skipped = index.length - shape.length;
  return shape.reduce((offset, size, axis) => offset * size + (index[skipped + axis] % size), 0);
}

export const at = ({ shape, values }, index) => values[offsetOf(shape, index)];

export const SPECIALS = [0, -0, 1, -1, 2, -2, 3, -3, 0.5, -0.5, 2.5, Infinity, -Infinity, NaN];

function drawInteger(draw, dtype) {
  const word = () => BigInt(draw.int(2 ** 32));
  if (draw.maybe(true, 0.1)) return draw.of(rangeOf(dtype));
  return wrapped(dtype, draw.maybe(true, 0.3) ? (word() << 32n) + word() : BigInt(draw.int(7, -7)));
}

/** Floats are within `scale` of `mean`, but for the `specials` share of them. */
export function drawList(draw, dtype, shape, { scale = 4, mean = 0, specials = 0 } = {}) {
  function drawValue() {
    if (isInteger(dtype)) return drawInteger(draw, dtype);
    if (dtype === 'bool') return Math.round(draw.random());
    return draw.random() < specials ? draw.of(SPECIALS) : mean + scale * (2 * draw.random() - 1);
  }
  return listOf(dtype, eachIndex(shape, drawValue), shape);
}

/** Now and then a scalar's, or an empty one. */
export function drawShape(draw, leastRank = 0) {
  const shape = draw.shape(draw.int(6, leastRank));
  return shape.length && draw.maybe(true, 0.08) ? shape.with(draw.int(shape.length) - 1, 0) : shape;
}
