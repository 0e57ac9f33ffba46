/** The operators that slide a window or multiply matrices. */
import type { Attributes } from '../../plans/attributes.ts';
import type { GraphValue } from '../../plans/graph.ts';
import { reshape, transpose } from '../../plans/shapes.ts';
import { formatShape } from '../../tensors.ts';
import { viewAs } from '../bytes.ts';
import { operator, type Call, type Operators, type Translator } from './call.ts';

/** The schema puts width before height. The graph would take a 0 for its default. */
function pairAt({ fields }: Call, slot: number, what: string): number[] {
  const pair = [fields[slot + 1], fields[slot]];
  if (pair.every((size) => size > 0)) return pair;
  throw new RangeError(`its ${what} must be positive, not ${formatShape(pair)}`);
}

/** Every window operator's options begin with these. */
function slideOf(call: Call) {
  const [code] = call.fields;
  if (code !== 0 && code !== 1) throw new RangeError('its padding is neither SAME nor VALID');
  const padding = code ? 'explicit' : 'same';
  return { layout: 'nhwc', padding, strides: pairAt(call, 1, 'strides') } as const;
}

/** The filter is always input 1. */
function withWeights(call: Call, name: string, x: GraphValue, bias: number, more?: Attributes) {
  const { step } = call;
  const inputs = [x, step.constant(1), step.has(bias) ? step.constant(bias) : undefined];
  return call.finish(name, inputs, { filterLayout: 'ohwi', ...more });
}

const convolve = (call: Call, name: string, dilationSlot: number, more?: Attributes): GraphValue =>
  withWeights(call, name, call.value(), 2, {
    ...slideOf(call),
    dilations: pairAt(call, dilationSlot, 'dilations'),
    ...more,
  });

function conv(call: Call): GraphValue {
  const groups = call.value().shape[3] / call.value(1).shape[3];
  // Where they do not divide, the graph says why the filter does not fit.
  const more = { groups: Number.isInteger(groups) ? groups : 1, algorithm: call.step.algorithm };
  return convolve(call, 'conv', 4, more);
}

const POOL_OPTIONS = [5, 'biiiia'] as const;

const poolOf = (call: Call): Attributes => ({
  ...slideOf(call),
  window: pairAt(call, 3, 'window'),
});

const pooling =
  (name: string): Translator =>
  (call) =>
    call.finish(name, [call.value()], poolOf(call));

function l2Pool(call: Call): GraphValue {
  const squares = call.compute('mul', call.value(), call.value());
  return call.finish('sqrt', [call.graph.apply('avgpool', [squares], poolOf(call))]);
}

function transposedMatrices(call: Call, x: GraphValue): GraphValue {
  const leading = [...x.shape.keys()].slice(0, -2);
  return transpose(call.graph, x, [...leading, -1, -2]);
}

function dense(call: Call): GraphValue {
  const [x, filter, bias] = [call.value(), call.value(1), call.optional(2)];
  if (filter.shape.length !== 2) throw new RangeError('its weights must have two dimensions');
  const [, , keepsRank] = call.fields;
  const rows = keepsRank ? x : reshape(call.graph, x, [-1, filter.shape[1]]);
  if (filter.isConstant && bias?.isConstant !== false) return withWeights(call, 'dense', rows, 2);
  // Converters write attention this way too, and its weights change in every run.
  const product = call.compute('matmul', rows, transposedMatrices(call, filter));
  return call.finish(bias ? 'add' : 'activate', bias ? [product, bias] : [product]);
}

function batchMatmul(call: Call): GraphValue {
  const sides = call.fields.map((isAdjoint, side) =>
    isAdjoint ? transposedMatrices(call, call.value(side)) : call.value(side),
  );
  return call.finish('matmul', sides);
}

function convTranspose(call: Call): GraphValue {
  const [shape, filter, x] = [call.integers(0, 4), call.value(1), call.value(2)];
  const slide = slideOf(call);
  // It is the gradient of a convolution, which has to lead from `shape` back to x.
  const convolved = slide.strides.map((stride, axis) => {
    const lost = slide.padding === 'same' ? 0 : filter.shape[axis + 1] - 1;
    return Math.ceil((shape[axis + 1] - lost) / stride);
  });
  if (
    formatShape([shape[0], ...convolved, filter.shape[3]]) !== formatShape(x.shape) ||
    shape[3] !== filter.shape[0]
  ) {
    const given = `input ${formatShape(x.shape)}, filter ${formatShape(filter.shape)}`;
    throw new RangeError(`${given} and its strides cannot give ${formatShape(shape)}`);
  }
  return withWeights(call, 'convTranspose', x, 3, { ...slide, size: shape.slice(1, 3) });
}

/** MediaPipe's SAME crops what a convolution of the input, and not of the output, would pad. */
function mediaPipeConvTranspose(call: Call): GraphValue {
  if (call.fields.length < 3) throw new RangeError('its options are too short');
  const [x, filter, slide] = [call.value(), call.value(1), slideOf(call)];
  const size = slide.strides.map((stride, axis) => {
    const [last, taps] = [x.shape[axis + 1] - 1, filter.shape[axis + 1]];
    return last * stride + (slide.padding === 'same' ? Math.min(taps, (last % stride) + 1) : taps);
  });
  return withWeights(call, 'convTranspose', x, 2, { ...slide, size });
}

export const FILTER_OPERATORS: Operators = {
  CONV_2D: operator(3, conv, [1, 'biia11']),
  // As in TFLite, the shapes give the depth multiplier, which the options only repeat.
  DEPTHWISE_CONV_2D: operator(3, (call) => convolve(call, 'dwconv', 5), [2, 'biiia11']),
  MAX_POOL_2D: operator(1, pooling('maxpool'), POOL_OPTIONS),
  AVERAGE_POOL_2D: operator(1, pooling('avgpool'), POOL_OPTIONS),
  L2_POOL_2D: operator(1, l2Pool, POOL_OPTIONS),
  FULLY_CONNECTED: {
    ...operator(3, dense, [8, 'abb']),
    lacks: ({ fields }) => fields[1] !== 0 && 'shuffled weights',
  },
  BATCH_MATMUL: operator(2, batchMatmul, [101, 'bb']),
  TRANSPOSE_CONV: operator(4, convTranspose, [49, 'biia']),
  'custom operator Convolution2DTransposeBias': {
    inputs: 3,
    // They are a C struct of the builtin's fields, in which padding counts from 1.
    readFields: (bytes) =>
      Array.from(viewAs(Int32Array, bytes.subarray(0, 16)), (field, slot) =>
        slot ? field : field - 1,
      ),
    lacks: ({ fields }) => Boolean(fields[3]) && 'a fused activation',
    add: mediaPipeConvTranspose,
  },
};
