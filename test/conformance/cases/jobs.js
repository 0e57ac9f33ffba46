// A spec describes one call in plain JSON, so that a failure prints all that is needed to repeat it:
//   op, options   as in the API, without the bias
//   size          the input's { n, h, w, c }
//   kernel, outputs, bias   convolutions only: n or [h, w], the output channels, whether to add one
//   seed, mean    of the data
//   specials      [n, y, x, c, kind] for each non-finite input element
//   badWeight     the kind of one non-finite weight
// A job is the call itself: { op, input, filter, options }.
import { axesOf, defaultFilterLayout, pair, shapeIn, slides } from '../reference/geometry.js';
import { randomTensor } from '../../support/random.js';

// Written as bits, because JavaScript does not keep a NaN's sign or payload.
const SPECIAL_BITS = {
  NaN: 0x7fc00000,
  '-NaN': 0xffc00000,
  'signalling NaN': 0x7f800001,
  Infinity: 0x7f800000,
  '-Infinity': 0xff800000,
};
export const SPECIALS = Object.keys(SPECIAL_BITS);

function plant(data, index, kind) {
  new Uint32Array(data.buffer)[index] = SPECIAL_BITS[kind];
}

export const slidesOf = ({ size, kernel, options }) =>
  slides(size, kernel ?? options.window, options);

export const fits = (spec) => slidesOf(spec).every(({ count }) => count > 0);

function filterShape({ op, size: { c }, kernel, outputs, options }) {
  const [h, w] = pair(kernel);
  const order = options.filterLayout ?? defaultFilterLayout(options.layout);
  if (op === 'conv') return shapeIn(order, { h, w, i: c / (options.groups ?? 1), o: outputs });
  return { hwio: [h, w, c, outputs / c], oihw: [outputs, 1, h, w], ohwi: [1, h, w, outputs] }[
    order
  ];
}

export function makeJob(spec) {
  const { op, seed = 1, specials = [] } = spec;
  const options = { ...spec.options };
  const layout = options.layout ?? 'nhwc';
  const input = randomTensor(shapeIn(layout, spec.size), seed, spec.mean);
  const { step } = axesOf(input.shape, layout);
  for (const [n, y, x, c, kind] of specials) {
    plant(input.data, n * step.n + y * step.h + x * step.w + c * step.c, kind);
  }
  if (!spec.kernel) return { op, input, options };

  const filter = randomTensor(filterShape(spec), seed + 1);
  if (spec.badWeight) plant(filter.data, seed % filter.data.length, spec.badWeight);
  if (spec.bias) options.bias = randomTensor([spec.outputs], seed + 2).data;
  // A filter that is not square can be ambiguous, and then has to name its layout.
  const [h, w] = pair(spec.kernel);
  if (h !== w) options.filterLayout ??= defaultFilterLayout(layout);
  return { op, input, filter, options };
}

/** Runs a job on anything that has the operators: an instance, a builder or the reference. */
export const runJob = (target, { op, input, filter, options }) =>
  filter ? target[op](input, filter, options) : target[op](input, options);

export const compileJob = (lw, job) =>
  lw.compile((g) => runJob(g, { ...job, input: g.input(job.input.shape) }));
