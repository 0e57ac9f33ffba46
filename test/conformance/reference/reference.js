// The operators in plain float64. Each gives { data, shape, tolerance }, where `tolerance` is the
// documented error bound of each element, and Infinity for an element that is left unspecified.
import { axesOf, defaultFilterLayout, shapeIn, slides, windowsAlong } from './geometry.js';
import { elementCount } from '../../support/random.js';

// Jest's sandbox makes each look-up of a global slow, so hot loops use these copies.
const { Float64Array, Int32Array } = globalThis;
const { abs, floor, max } = Math;
const { isFinite, POSITIVE_INFINITY: INFINITY } = Number;

const AVERAGE_BOUND = 1e-4;
const WINOGRAD_BOUND = 5e-4;
const directBound = (terms) => max(1e-5, terms / 2 ** 24);

const NAMED_ACTIVATIONS = { relu: { min: 0 }, relu6: { min: 0, max: 6 } };

const layoutOf = (input, options) => options.layout ?? input.layout ?? 'nhwc';

/** Lists the input cells in one window, as offsets within an image, and the tap that meets each. */
function listCells(window, rows, columns, rowStep, columnStep, kernelWidth) {
  let count = 0;
  for (let y = 0; y < rows.cells.length; y++) {
    for (let x = 0; x < columns.cells.length; x++, count++) {
      window.cells[count] = rows.cells[y] * rowStep + columns.cells[x] * columnStep;
      window.taps[count] = rows.taps[y] * kernelWidth + columns.taps[x];
    }
  }
  window.count = count;
  window.paddedCount = rows.paddedLength * columns.paddedLength;
}

/** Calls reduce(window, image, values, magnitudes) to fill in each output pixel's channels. */
function mapWindows(input, options, kernel, channels, reduce) {
  const layout = layoutOf(input, options);
  const { size: given, step: from } = axesOf(input.shape, layout);
  const [down, across] = slides(given, kernel, options);
  const [rows, columns] = [down, across].map(windowsAlong);
  const shape = shapeIn(layout, { n: given.n, h: rows.length, w: columns.length, c: channels });
  const { n: imageStep, h: rowStep, w: columnStep, c: channelStep } = axesOf(shape, layout).step;
  const clamp = NAMED_ACTIVATIONS[options.activation] ?? options.activation ?? {};
  const { min: low = -INFINITY, max: high = INFINITY } = clamp;
  const data = new Float64Array(elementCount(shape));
  const magnitudes = new Float64Array(data.length);

  const list = () => new Int32Array(down.taps * across.taps);
  const window = { cells: list(), taps: list(), count: 0, paddedCount: 0 };
  const [values, sums] = [new Float64Array(channels), new Float64Array(channels)];
  const [images, inputImageStep, inputRowStep, inputColumnStep] = [given.n, from.n, from.h, from.w];
  for (let y = 0; y < rows.length; y++) {
    for (let x = 0; x < columns.length; x++) {
      listCells(window, rows[y], columns[x], inputRowStep, inputColumnStep, across.taps);
      for (let n = 0; n < images; n++) {
        reduce(window, n * inputImageStep, values, sums);
        for (let c = 0; c < channels; c++) {
          const at = n * imageStep + y * rowStep + x * columnStep + c * channelStep;
          data[at] = values[c] < low ? low : values[c] > high ? high : values[c];
          // A sum that is not finite has no rounding error, whether or not it is then clamped.
          magnitudes[at] = isFinite(values[c]) ? sums[c] : 0;
        }
      }
    }
  }
  return { data, shape, magnitudes };
}

function withTolerance({ data, shape, magnitudes }, share) {
  for (let i = 0; i < data.length; i++) magnitudes[i] *= share;
  return { data, shape, tolerance: magnitudes };
}

const filterLayoutOf = (input, options) =>
  options.filterLayout ?? defaultFilterLayout(layoutOf(input, options));

/** Whether a conv's filter and options are ones that Winograd can do. */
export function suitsWinograd(input, filter, options) {
  const { h, w } = axesOf(filter.shape, filterLayoutOf(input, options)).size;
  return slides({ h: 1, w: 1 }, [h, w], options).every(
    ({ taps, stride, dilation }) =>
      taps === h && [3, 5].includes(taps) && stride === 1 && dilation === 1,
  );
}

/** Under 'auto', the tolerance admits either algorithm. */
function conv(input, filter, options) {
  const layout = layoutOf(input, options);
  const channelStep = axesOf(input.shape, layout).step.c;
  const { size, step } = axesOf(filter.shape, filterLayoutOf(input, options));
  const [outputs, inputs, outputStep, inputStep, tapStep] = [
    size.o,
    size.i,
    step.o,
    step.i,
    step.w,
  ];
  const { bias, groups = 1, algorithm = 'auto' } = options;
  const [pixels, weights] = [input.data, filter.data];
  const kernel = [size.h, size.w];

  const directShare = algorithm === 'winograd' ? 0 : directBound(size.h * size.w * inputs);
  const winogradShare =
    algorithm !== 'direct' && suitsWinograd(input, filter, options) ? WINOGRAD_BOUND : 0;
  const filterSizes = new Float64Array(outputs);
  for (let w = 0; w < weights.length; w++)
    filterSizes[floor(w / outputStep) % outputs] += abs(weights[w]);

  function reduce({ cells, taps, count }, image, values, errors) {
    for (let o = 0; o < outputs; o++) {
      const group = image + floor(o / (outputs / groups)) * inputs * channelStep;
      const start = bias ? bias[o] : 0;
      let sum = start;
      let magnitude = abs(start);
      let largest = 0;
      for (let i = 0; i < inputs; i++) {
        const plane = group + i * channelStep;
        const slice = o * outputStep + i * inputStep;
        for (let k = 0; k < count; k++) {
          const pixel = pixels[plane + cells[k]];
          const term = pixel * weights[slice + taps[k] * tapStep];
          sum += term;
          magnitude += abs(term);
          largest = max(largest, abs(pixel));
        }
      }
      const reach = abs(start) + largest * filterSizes[o];
      values[o] = sum;
      // A window of zeros gives exactly the bias.
      errors[o] = largest === 0 ? 0 : max(directShare * magnitude, winogradShare * reach);
    }
  }
  const result = withTolerance(mapWindows(input, options, kernel, outputs, reduce), 1);

  const resultStep = axesOf(result.shape, layout).step.c;
  for (let w = 0; w < weights.length; w++) {
    if (isFinite(weights[w])) continue;
    const unspecified = floor(w / outputStep) % outputs;
    for (let i = 0; i < result.data.length; i++) {
      if (floor(i / resultStep) % outputs === unspecified) result.tolerance[i] = INFINITY;
    }
  }
  return result;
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
  const [pixels, channels, channelStep] = [input.data, size.c, step.c];
  const { window, countPadding } = options;

  function maximum({ cells, count }, image, values) {
    for (let c = 0; c < channels; c++) {
      let value = -INFINITY;
      for (let k = 0; k < count; k++)
        value = max(value, pixels[image + cells[k] + c * channelStep]);
      values[c] = value;
    }
  }
  function mean({ cells, count, paddedCount }, image, values, magnitudes) {
    const divisor = max(countPadding ? paddedCount : count, 1);
    for (let c = 0; c < channels; c++) {
      let sum = 0;
      let magnitude = 0;
      for (let k = 0; k < count; k++) {
        const pixel = pixels[image + cells[k] + c * channelStep];
        sum += pixel;
        magnitude += abs(pixel);
      }
      values[c] = sum / divisor;
      magnitudes[c] = magnitude / divisor;
    }
  }
  const pooled = mapWindows(input, options, window, channels, average ? mean : maximum);
  return withTolerance(pooled, average ? AVERAGE_BOUND : 0);
}

/** Has the operators of an instance, with the same arguments. */
export const reference = {
  conv,
  dwconv,
  maxpool: (input, options) => pool(input, options, false),
  avgpool: (input, options) => pool(input, options, true),
};
