// The builder's network operators in plain float64, one output element at a time. Each gives
// { data, shape, tolerance }.
import {
  axesOf,
  defaultFilterLayout,
  pair,
  shapeIn,
} from '../../conformance/reference/geometry.js';
import { elementCount } from '../../support/random.js';
import { widened } from './half-bits.js';

// Jest's sandbox makes each look-up of a global slow, so hot loops use these copies.
const { Float64Array } = globalThis;
const { abs, ceil, exp, floor, fround, max, min, round } = Math;
const { isFinite, POSITIVE_INFINITY: INFINITY } = Number;

const ROUNDING = 2 ** -23;
const CURVE_BOUND = 1e-6;
const SUM_BOUND = 1e-5;
const SMALLEST_NORMAL = 2 ** -126;

const CLAMPS = { relu: { min: 0 }, relu6: { min: 0, max: 6 } };
const CURVES = {
  sigmoid: (x) => 1 / (1 + exp(-x)),
  hardswish: (x) => (x <= -3 ? 0 : (x * min(x + 3, 6)) / 6),
};
const STEEPEST_CURVE = 1.5;

function activated([value, error], activation = {}) {
  const curve = CURVES[activation];
  if (curve) return [curve(value), STEEPEST_CURVE * error + CURVE_BOUND * abs(curve(value))];
  const { min: low = -INFINITY, max: high = INFINITY } = CLAMPS[activation] ?? activation;
  return [min(max(value, low), high), error];
}

/** `element(index)` gives a value and its allowed error. */
function tabulate(shape, element, activation) {
  const data = new Float64Array(elementCount(shape));
  const tolerance = new Float64Array(data.length);
  const index = shape.map(() => 0);
  for (let at = 0; at < data.length; at++) {
    const [exact, error] = element(index);
    const [value, allowed] = activated([exact, isFinite(exact) ? error : 0], activation);
    data[at] = value;
    tolerance[at] = isFinite(value) ? allowed + SMALLEST_NORMAL : 0;
    for (let axis = shape.length - 1; axis >= 0 && ++index[axis] === shape[axis]; axis--) {
      index[axis] = 0;
    }
  }
  return { data, shape, tolerance };
}

const asTensor = (given) =>
  typeof given === 'number' ? { data: [fround(given)], shape: [] } : widened(given);

/** Shapes line up at their ends, and a size of 1 takes any index. */
function at({ data, shape }, index) {
  const skipped = index.length - shape.length;
  return data[shape.reduce((flat, size, axis) => flat * size + (index[skipped + axis] % size), 0)];
}

const sumOf = (terms, bound = SUM_BOUND) => [
  terms.reduce((sum, term) => sum + term, 0),
  bound * terms.reduce((sum, term) => sum + abs(term), 0),
];

const upTo = (count) => [...Array(count).keys()];

const binary =
  (combine) =>
  (left, right, { activation } = {}) => {
    const [a, b] = [asTensor(left), asTensor(right)];
    const rank = max(a.shape.length, b.shape.length, 1);
    const sizeAt = (axis) => max(a.shape.at(axis - rank) ?? 1, b.shape.at(axis - rank) ?? 1);
    function element(index) {
      const value = combine(at(a, index), at(b, index));
      return [value, ROUNDING * abs(value)];
    }
    return tabulate(upTo(rank).map(sizeAt), element, activation);
  };

function softmax(x, { axis = -1, beta = 1 } = {}) {
  return tabulate(x.shape, (index) => {
    const row = upTo(x.shape.at(axis)).map((place) => at(x, index.with(axis, place)));
    const power = (value) => beta * (value - max(...row));
    const value = exp(power(at(x, index))) / sumOf(row.map((each) => exp(power(each))))[0];
    // An exponent's rounding error becomes a relative error of the result.
    const share = SUM_BOUND + 2 * ROUNDING * abs(power(at(x, index)));
    return [value, value ? share * value : 0];
  });
}

function pad(x, paddings, { value = 0 } = {}) {
  const shape = x.shape.map((size, axis) => size + paddings[axis][0] + paddings[axis][1]);
  return tabulate(shape, (index) => {
    const source = index.map((place, axis) => place - paddings[axis][0]);
    const isInside = source.every((place, axis) => place >= 0 && place < x.shape[axis]);
    return [isInside ? at(x, source) : value, 0];
  });
}

function concat(given, { axis = -1, activation } = {}) {
  const slices = given
    .map(asTensor)
    .flatMap((part) => upTo(part.shape.at(axis)).map((place) => ({ part, place })));
  function element(index) {
    const { part, place } = slices[index.at(axis)];
    return [at(part, index.with(axis, place)), 0];
  }
  return tabulate(given[0].shape.with(axis, slices.length), element, activation);
}

function dense(x, given, { bias, activation, filterLayout }) {
  const filter = widened(given);
  const { size } = axesOf(filter.shape, filterLayout);
  function element(index) {
    const o = index.at(-1);
    const term = (i) => at(x, index.with(-1, i)) * at(filter, shapeIn(filterLayout, { i, o }));
    return sumOf([bias?.[o] ?? 0, ...upTo(size.i).map(term)]);
  }
  return tabulate(x.shape.with(-1, size.o), element, activation);
}

/** Lets an operator on images use named axes. It gives the sizes that change, and `element`. */
const onImage =
  (describe) =>
  (x, ...rest) => {
    const { layout = 'nhwc', activation } = rest.at(-1);
    const pixel = (place) => at(x, shapeIn(layout, place));
    const { size } = axesOf(x.shape, layout);
    const [changed, element] = describe({ size, pixel, layout }, ...rest);
    const shape = shapeIn(layout, { ...size, ...changed });
    return tabulate(shape, (index) => element(axesOf(index, layout).size), activation);
  };

const meanImage = onImage(({ size: { h, w }, pixel }) => [
  { h: 1, w: 1 },
  (place) =>
    sumOf(upTo(h * w).map((i) => pixel({ ...place, h: floor(i / w), w: i % w }) / (h * w))),
]);

function mean(x, options) {
  const result = meanImage(x, options);
  const { n, c } = axesOf(result.shape, options.layout ?? 'nhwc').size;
  return options.keepDims ? result : { ...result, shape: [n, c] };
}

const depthToSpace = onImage(({ size, pixel }, { blockSize: block }) => {
  const depth = size.c / block ** 2;
  function element({ n, h, w, c }) {
    const channel = ((h % block) * block + (w % block)) * depth + c;
    return [pixel({ n, h: floor(h / block), w: floor(w / block), c: channel }), 0];
  }
  return [{ h: size.h * block, w: size.w * block, c: depth }, element];
});

/** The cells behind one output, with their weights. TFLite finds the place in float32. */
function resizeTaps(from, to, output, { mode, corners = 'half-pixel' }) {
  const isAligned = corners === 'align' && to > 1;
  const [cells, outputs] = isAligned ? [from - 1, to - 1] : [from, to];
  const offset = corners === 'half-pixel' ? 0.5 : 0;
  if (mode === 'nearest')
    return [[(isAligned ? round : floor)(((output + offset) * cells) / outputs), 1]];
  const scaled = fround((output + offset) * fround(cells / outputs));
  const place = min(max(scaled - offset, 0), from - 1);
  const share = place - floor(place);
  return [
    [floor(place), 1 - share],
    [ceil(place), share],
  ].filter(([, weight]) => weight > 0);
}

const resize = onImage(({ size, pixel }, options) => {
  const [h, w] = pair(options.size);
  const element = (place) =>
    sumOf(
      resizeTaps(size.h, h, place.h, options).flatMap(([y, down]) =>
        resizeTaps(size.w, w, place.w, options).map(
          ([x, across]) => down * across * pixel({ ...place, h: y, w: x }),
        ),
      ),
      options.mode === 'nearest' ? 0 : CURVE_BOUND,
    );
  return [{ h, w }, element];
});

/** The output's length, and for each of its cells the [input cell, tap] pairs that reach it. */
function transposedAxis(axis, cells, taps, { strides = 1, padding = 0, size }) {
  const stride = pair(strides)[axis];
  const full = (cells - 1) * stride + taps;
  const isSame = padding === 'same';
  const sides =
    padding.top === undefined
      ? pair(pair(padding === 'valid' ? 0 : padding)[axis])
      : [
          [padding.top, padding.bottom],
          [padding.left, padding.right],
        ][axis];
  const length = size?.[axis] ?? (isSame ? cells * stride : full - sides[0] - sides[1]);
  const crop = isSame ? floor(max(full - length, 0) / 2) : sides[0];
  return upTo(length).map((output) =>
    upTo(cells)
      .map((cell) => [cell, output + crop - cell * stride])
      .filter(([, tap]) => tap >= 0 && tap < taps),
  );
}

export const TRANSPOSED_ORDERS = { ohwi: 'ohwi', hwio: 'hwoi', oihw: 'iohw' };

const convTranspose = onImage(({ size, pixel, layout }, given, options) => {
  const order = TRANSPOSED_ORDERS[options.filterLayout ?? defaultFilterLayout(layout)];
  const { data } = widened(given);
  const { size: kernel, step } = axesOf(given.shape, order);
  const rows = transposedAxis(0, size.h, kernel.h, options);
  const columns = transposedAxis(1, size.w, kernel.w, options);
  function element({ n, h, w, c: o }) {
    const terms = [options.bias?.[o] ?? 0];
    for (const [y, down] of rows[h]) {
      for (const [x, across] of columns[w]) {
        const tap = o * step.o + down * step.h + across * step.w;
        for (let c = 0; c < size.c; c++)
          terms.push(pixel({ n, h: y, w: x, c }) * data[tap + c * step.i]);
      }
    }
    return sumOf(terms);
  }
  return [{ h: rows.length, w: columns.length, c: kernel.o }, element];
});

/** Has the builder's methods, with tensors in the place of values. */
export const networkReference = {
  add: binary((a, b) => a + b),
  sub: binary((a, b) => a - b),
  mul: binary((a, b) => a * b),
  prelu: binary((x, slope) => (x < 0 ? x * slope : x)),
  activate: (x, activation) => tabulate(x.shape, (index) => [at(x, index), 0], activation),
  reshape: ({ data }, shape) => ({
    data,
    shape: shape.map((size) => (size < 0 ? -data.length / elementCount(shape) : size)),
  }),
  softmax,
  pad,
  concat,
  dense,
  mean,
  depthToSpace,
  resize,
  convTranspose,
};

/** Adds the one rounding of a half-float result, to a normal or a subnormal number. */
const roundedToHalf = ({ data, shape, tolerance }) => ({
  data,
  shape,
  tolerance: Float64Array.from(data, (value, i) =>
    isFinite(value) ? (tolerance?.[i] ?? 0) + abs(value) * 2 ** -11 + 2 ** -25 : 0,
  ),
});

/** The same for results that are stored as half floats. */
export const halfNetworkReference = Object.fromEntries(
  Object.entries(networkReference).map(([name, operator]) => [
    name,
    (...given) => roundedToHalf(operator(...given)),
  ]),
);
