// The builder's methods on the tensors of lists.js, in float64 or bigints. A result that may be
// inexact also has `errors`: how far each of its values may be off before it is rounded to halves.
import { COMPARISONS, LOGIC, ON_FLOATS, ON_INTEGERS } from './formulas.js';
import { at, eachIndex, isInteger, offsetOf, rangeOf, upTo, wrapped } from './lists.js';

// Jest's sandbox makes each look-up of a global slow, so hot loops use these copies.
const { BigInt, Math, Number } = globalThis;
const { abs, exp, floor, fround, log, max, min, sqrt, trunc } = Math;

const SMALLEST_FLOAT = 2 ** -149;
const SUM_BOUND = 1e-5;
const LINE_BOUND = 2e-6;

/** `element(index)` gives a value and its allowed error. */
function tabulate(dtype, shape, element) {
  const pairs = eachIndex(shape, element);
  const values = pairs.map(([value]) => (isInteger(dtype) ? wrapped(dtype, value) : Number(value)));
  return { dtype, shape, values, errors: pairs.map(([, error = 0]) => error) };
}

function broadcastShape(...shapes) {
  const rank = max(...shapes.map(({ length }) => length));
  const sizesAt = (axis) => shapes.map((shape) => shape.at(axis - rank) ?? 1);
  return upTo(rank).map((axis) => sizesAt(axis).find((size) => size !== 1) ?? 1);
}

const mapped = (dtype, inputs, element) =>
  tabulate(dtype, broadcastShape(...inputs.map(({ shape }) => shape)), (index) =>
    element(...inputs.map((input) => at(input, index))),
  );

function arithmetic(name, ...inputs) {
  const [{ dtype }] = inputs;
  if (isInteger(dtype)) return mapped(dtype, inputs, (a, b) => [ON_INTEGERS[name](a, b)]);
  const [formula, bound] = ON_FLOATS[name];
  const { relative = 0, absolute = 2 * SMALLEST_FLOAT } = bound ?? { absolute: 0 };
  return mapped(dtype, inputs, (a, b) => {
    const value = formula(a, b);
    return [value, relative * abs(value) + absolute];
  });
}

const TESTS = { ...COMPARISONS, ...LOGIC };
const tested = (name, ...inputs) => mapped('bool', inputs, (a, b) => [TESTS[name](a, b)]);

function castValue(value, dtype) {
  if (dtype === 'bool') return Number(value) !== 0;
  if (!isInteger(dtype)) return fround(Number(value));
  if (typeof value === 'bigint') return value;
  const [lowest, highest] = rangeOf(dtype);
  return value <= lowest ? lowest : value >= highest ? highest : BigInt(trunc(value) || 0);
}

/** Groups the values that differ only along `axes`. Gives those, and the shape with one of each. */
function linesOf(x, axes) {
  const isAlong = (axis) => axes.includes(axis) || axes.includes(axis - x.shape.length);
  const shape = x.shape.map((size, axis) => (isAlong(axis) ? 1 : size));
  const lines = eachIndex(shape, () => []);
  eachIndex(x.shape, (index) => lines[offsetOf(shape, index)].push(at(x, index)));
  return { shape, values: lines, dropped: x.shape.filter((_, axis) => !isAlong(axis)) };
}

const sumOf = (terms) => terms.reduce((sum, term) => sum + term, 0);
const largestOf = (terms) => terms.reduce((a, b) => max(a, b), -Infinity);
const boundedSum = (terms) => [sumOf(terms), SUM_BOUND * sumOf(terms.map(abs))];
const integerSum = (terms) => terms.reduce((sum, term) => sum + term, 0n);

/** `prepare` gets each line, and gives the function that its values go through. */
function alongLines(x, axes, prepare) {
  const { shape, values } = linesOf(x, axes);
  const formulas = { shape, values: values.map(prepare) };
  return tabulate(x.dtype, x.shape, (index) => at(formulas, index)(at(x, index)));
}

const softmax =
  (finish) =>
  (x, { axis = -1, beta = 1 } = {}) =>
    alongLines(x, [axis], (line) => {
      const largest = largestOf(line);
      const power = (value) => beta * (value - largest);
      const logOfSum = log(sumOf(line.map((value) => exp(power(value)))));
      return (value) => finish(power(value) - logOfSum, LINE_BOUND + 2e-7 * abs(power(value)));
    });

const norm =
  (centres) =>
  (x, { axis = -1, epsilon = 1e-5, scale, bias } = {}) => {
    const plain = alongLines(x, upTo(x.shape.length).slice(axis), (line) => {
      const mean = centres ? sumOf(line) / line.length : 0;
      const deviation = sqrt(
        sumOf(line.map((value) => (value - mean) ** 2)) / line.length + epsilon,
      );
      return (value) => [(value - mean) / deviation];
    });
    return tabulate(x.dtype, x.shape, (index) => {
      const [factor, shift] = [scale ? at(scale, index) : 1, bias ? at(bias, index) : 0];
      const value = at(plain, index);
      return [value * factor + shift, LINE_BOUND * ((1 + abs(value)) * abs(factor) + abs(shift))];
    });
  };

/** Each has a function for floats and one for integers. */
const REDUCTIONS = {
  reduceSum: [boundedSum, integerSum],
  reduceMean: [
    (line) => boundedSum(line).map((number) => number / line.length),
    (line) => ON_INTEGERS.div(BigInt.asIntN(64, integerSum(line)), BigInt(line.length)),
  ],
  reduceProduct: [
    (line) => {
      const product = line.reduce((a, b) => a * b, 1);
      return [product, line.length * 2 ** -23 * abs(product)];
    },
    (line) => line.reduce((a, b) => BigInt.asIntN(64, a * b), 1n),
  ],
  reduceMax: [
    (line) => [largestOf(line)],
    (line, [lowest]) => line.reduce(ON_INTEGERS.maximum, lowest),
  ],
  reduceMin: [
    (line) => [-largestOf(line.map((value) => -value))],
    (line, [, highest]) => line.reduce(ON_INTEGERS.minimum, highest),
  ],
};

function reduce(name, x, { axes = upTo(x.shape.length), keepDims } = {}) {
  const [ofFloats, ofIntegers] = REDUCTIONS[name];
  const lines = linesOf(x, [axes].flat());
  const formula = isInteger(x.dtype) ? (line) => [ofIntegers(line, rangeOf(x.dtype))] : ofFloats;
  const result = mapped(x.dtype, [lines], formula);
  return keepDims ? result : { ...result, shape: lines.dropped };
}

function matmul(left, right) {
  const a = left.shape.length > 1 ? left : { ...left, shape: [1, ...left.shape] };
  const b = right.shape.length > 1 ? right : { ...right, shape: [...right.shape, 1] };
  const batch = broadcastShape(a.shape.slice(0, -2), b.shape.slice(0, -2));
  const [rows, depth, columns] = [...a.shape.slice(-2), b.shape.at(-1)];
  const result = tabulate(a.dtype, [...batch, rows, columns], (index) => {
    const [row, column] = [
      offsetOf(a.shape, index.with(-1, 0)),
      offsetOf(b.shape, index.with(-2, 0)),
    ];
    const terms = upTo(depth).map((k) => a.values[row + k] * b.values[column + k * columns]);
    return isInteger(a.dtype) ? [integerSum(terms)] : boundedSum(terms);
  });
  return {
    ...result,
    shape: [...batch, ...(a === left ? [rows] : []), ...(b === right ? [columns] : [])],
  };
}

/** `source(place, axis)` is the input's index for one of the result's, or -1 for `fill`. */
const moved = (x, shape, source, fill) =>
  tabulate(x.dtype, shape, (index) => {
    const from = index.map(source);
    return [from.includes(-1) ? fill : at(x, from)];
  });

function transpose(x, axes = upTo(x.shape.length).reverse()) {
  const order = axes.map((axis) => (axis + axes.length) % axes.length);
  const shape = order.map((axis) => x.shape[axis]);
  return tabulate(x.dtype, shape, (index) => [
    at(
      x,
      index.map((_, axis) => index[order.indexOf(axis)]),
    ),
  ]);
}

const slice = (x, starts, sizes, { strides } = {}) =>
  moved(x, sizes, (place, axis) => starts[axis] + place * (strides?.[axis] ?? 1));

function split(x, parts, { axis = -1 } = {}) {
  const sizes = parts.map ? parts : Array(parts).fill(x.shape.at(axis) / parts);
  const starts = (part) => x.shape.map(() => 0).with(axis, sumOf(sizes.slice(0, part)));
  return sizes.map((size, part) => slice(x, starts(part), x.shape.with(axis, size)));
}

const cyclic = (place, period) => place - period * floor(place / period);
const BORDERS = {
  constant: (place, size) => (place >= 0 && place < size ? place : -1),
  edge: (place, size) => min(max(place, 0), size - 1),
  reflect: (place, size) => size - 1 - abs(size - 1 - cyclic(place, 2 * size - 2 || 1)),
  symmetric: (place, size) => size - 0.5 - abs(size - 0.5 - cyclic(place, 2 * size)),
  wrap: cyclic,
};
export const PAD_MODES = Object.keys(BORDERS);

const pad = (x, padding, { mode = 'constant', value = 0 } = {}) =>
  moved(
    x,
    x.shape.map((size, axis) => size + sumOf(padding[axis])),
    (place, axis) => BORDERS[mode](place - padding[axis][0], x.shape[axis]),
    isInteger(x.dtype) ? BigInt(value) : value,
  );

function spaceToDepth(x, { blockSize: side, layout }) {
  const image = layout === 'nchw' ? transpose(x, [0, 2, 3, 1]) : x;
  const [n, h, w, c] = image.shape;
  const blocks = transpose(
    { ...image, shape: [n, h / side, side, w / side, side, c] },
    [0, 1, 3, 2, 4, 5],
  );
  const result = { ...blocks, shape: [n, h / side, w / side, side * side * c] };
  return layout === 'nchw' ? transpose(result, [0, 3, 1, 2]) : result;
}

const byName = (table, method) =>
  Object.fromEntries(
    Object.keys(table).map((name) => [name, (...given) => method(name, ...given)]),
  );

export const tensorReference = {
  ...byName(ON_FLOATS, arithmetic),
  ...byName(TESTS, tested),
  ...byName(REDUCTIONS, reduce),
  where: (...inputs) => mapped(inputs[1].dtype, inputs, (condition, a, b) => [condition ? a : b]),
  cast: (x, dtype) => mapped(dtype, [x], (value) => [castValue(value, dtype)]),
  softmax: softmax((logarithm, error) => [exp(logarithm), (exp(logarithm) * error || 0) + 1e-37]),
  logSoftmax: softmax((logarithm, error) => [logarithm, error]),
  layerNorm: norm(true),
  rmsNorm: norm(false),
  matmul,
  transpose,
  slice,
  split,
  pad,
  spaceToDepth,
  expand: (x, shape) => moved(x, broadcastShape(x.shape, shape), (place) => place),
  tile: (x, repeats) =>
    moved(
      x,
      x.shape.map((size, axis) => size * repeats[axis]),
      (place) => place,
    ),
};
