// The operators in plain float64. Each gives { data, shape, tolerance }, where `tolerance` is the
// documented error bound of each element, and Infinity for an element that is left unspecified.
import { axesOf, defaultFilterLayout, shapeIn, slides, windowsAlong } from './geometry.js';
import { elementCount } from './random.js';

// Jest's sandbox makes each look-up of a global slow, so hot loops use these copies.
const { Float64Array } = globalThis;
const { abs, floor, max, min } = Math;
const { isFinite, POSITIVE_INFINITY: INFINITY } = Number;

const AVERAGE_BOUND = 1e-4;
const WINOGRAD_BOUND = 1e-4;
const directBound = (terms) => max(1e-5, terms / 2 ** 24);

const NAMED_ACTIVATIONS = { relu: { min: 0 }, relu6: { min: 0, max: 6 } };

const layoutOf = (input, options) => options.layout ?? input.layout ?? 'nhwc';

/** Calls reduce(result, image, channel, rows, columns) to set each output's value and magnitude. */
function mapWindows(input, options, kernel, channels, reduce) {
  const layout = layoutOf(input, options);
  const source = axesOf(input.shape, layout);
  const [rows, columns] = slides(source.size, kernel, options).map(windowsAlong);
  const size = { n: source.size.n, h: rows.length, w: columns.length, c: channels };
  const shape = shapeIn(layout, size);
  const { step } = axesOf(shape, layout);
  const clamp = NAMED_ACTIVATIONS[options.activation] ?? options.activation ?? {};
  const { min: low = -INFINITY, max: high = INFINITY } = clamp;
  const data = new Float64Array(elementCount(shape));
  const magnitudes = new Float64Array(data.length);
  const result = { value: 0.5, magnitude: 0.5 };
  for (let n = 0; n < size.n; n++) {
    for (let y = 0; y < size.h; y++) {
      for (let x = 0; x < size.w; x++) {
        for (let c = 0; c < channels; c++) {
          reduce(result, n * source.step.n, c, rows[y], columns[x]);
          const at = n * step.n + y * step.h + x * step.w + c * step.c;
          data[at] = min(max(result.value, low), high);
          // A sum that is not finite has no rounding error, whether or not it is then clamped.
          magnitudes[at] = isFinite(result.value) ? result.magnitude : 0;
        }
      }
    }
  }
  return { data, shape, magnitudes };
}

function withTolerance({ data, shape, magnitudes }, boundOf) {
  for (let i = 0; i < data.length; i++) magnitudes[i] = boundOf(magnitudes[i], i);
  return { data, shape, tolerance: magnitudes };
}

const filterLayoutOf = (input, options) =>
  options.filterLayout ?? defaultFilterLayout(layoutOf(input, options));

function conv(input, filter, options) {
  const layout = layoutOf(input, options);
  const { step } = axesOf(input.shape, layout);
  const { size, step: filterStep } = axesOf(filter.shape, filterLayoutOf(input, options));
  const { bias, groups = 1, algorithm = 'auto' } = options;
  const [pixels, weights] = [input.data, filter.data];
  const kernel = [size.h, size.w];

  const sums = mapWindows(input, options, kernel, size.o, (result, image, o, rows, columns) => {
    const group = image + floor(o / (size.o / groups)) * size.i * step.c;
    let sum = bias ? bias[o] : 0;
    let magnitude = abs(sum);
    for (let y = 0; y < rows.cells.length; y++) {
      for (let x = 0; x < columns.cells.length; x++) {
        const cell = group + rows.cells[y] * step.h + columns.cells[x] * step.w;
        const tap = o * filterStep.o + rows.taps[y] * filterStep.h + columns.taps[x] * filterStep.w;
        for (let i = 0; i < size.i; i++) {
          const term = pixels[cell + i * step.c] * weights[tap + i * filterStep.i];
          sum += term;
          magnitude += abs(term);
        }
      }
    }
    result.value = sum;
    result.magnitude = magnitude;
  });

  const unspecified = [];
  for (let i = 0; i < weights.length; i++) {
    if (!isFinite(weights[i])) unspecified[floor(i / filterStep.o) % size.o] = true;
  }
  const channelStep = axesOf(sums.shape, layout).step.c;
  const isUnspecified = (i) => unspecified.length && unspecified[floor(i / channelStep) % size.o];
  const mayBeWinograd =
    algorithm !== 'direct' &&
    slides({ h: 1, w: 1 }, kernel, options).every(
      ({ taps, stride, dilation }) =>
        taps === size.h && [3, 5].includes(taps) && stride === 1 && dilation === 1,
    );
  const winogradError = mayBeWinograd
    ? WINOGRAD_BOUND * sums.magnitudes.reduce((a, b) => max(a, b))
    : 0;
  const share = algorithm === 'winograd' ? 0 : directBound(size.h * size.w * size.i);
  return withTolerance(sums, (magnitude, i) =>
    isUnspecified(i) ? INFINITY : max(share * magnitude, winogradError),
  );
}

/** A convolution with one group per channel: only the filter's declared shape differs. */
function dwconv(input, filter, options) {
  const saved = filterLayoutOf(input, options);
  const { h, w } = axesOf(filter.shape, saved).size;
  const filterLayout = saved === 'oihw' ? 'oihw' : 'hwio';
  const shape = shapeIn(filterLayout, { h, w, i: 1, o: filter.data.length / (h * w) });
  const groups = axesOf(input.shape, layoutOf(input, options)).size.c;
  const grouped = { ...options, filterLayout, groups, algorithm: 'direct' };
  return conv(input, { data: filter.data, shape }, grouped);
}

function pool(input, options, average) {
  const { size, step } = axesOf(input.shape, layoutOf(input, options));
  const pixels = input.data;
  const { window, countPadding } = options;
  const pooled = mapWindows(input, options, window, size.c, (result, image, c, rows, columns) => {
    let value = average ? 0 : -INFINITY;
    let magnitude = 0;
    for (let y = 0; y < rows.cells.length; y++) {
      for (let x = 0; x < columns.cells.length; x++) {
        const pixel =
          pixels[image + rows.cells[y] * step.h + columns.cells[x] * step.w + c * step.c];
        value = average ? value + pixel : max(value, pixel);
        magnitude += abs(pixel);
      }
    }
    const count = countPadding
      ? rows.paddedLength * columns.paddedLength
      : rows.cells.length * columns.cells.length;
    const divisor = average ? max(count, 1) : 1;
    result.value = value / divisor;
    result.magnitude = magnitude / divisor;
  });
  return withTolerance(pooled, (magnitude) => (average ? AVERAGE_BOUND * magnitude : 0));
}

/** Has the operators of an instance, with the same arguments. */
export const reference = {
  conv,
  dwconv,
  maxpool: (input, options) => pool(input, options, false),
  avgpool: (input, options) => pool(input, options, true),
};
