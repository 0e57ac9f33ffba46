/** The operators that slide a window or multiply by weights. */
import { unsupported } from '../../errors.ts';
import type { Attributes } from '../../plans/attributes.ts';
import type { GraphValue } from '../../plans/graph.ts';
import { reshape } from '../../plans/shapes.ts';
import { formatShape } from '../../tensors.ts';
import { viewAs } from '../bytes.ts';
import type { Call, Operator, Operators } from './call.ts';
import type { FileOperator } from './file.ts';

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

const convolve = (call: Call, name: string, dilationSlot: number, more?: Attributes): GraphValue =>
  call.finish(name, [call.value(), call.step.constant(1), call.optionalConstant(2)], {
    ...slideOf(call),
    dilations: pairAt(call, dilationSlot, 'dilations'),
    filterLayout: 'ohwi',
    ...more,
  });

function conv(call: Call): GraphValue {
  const groups = call.value().shape[3] / call.value(1).shape[3];
  // Where they do not divide, the graph says why the filter does not fit.
  const more = { groups: Number.isInteger(groups) ? groups : 1, algorithm: call.step.algorithm };
  return convolve(call, 'conv', 4, more);
}

const pooling = (name: string): Operator => ({
  inputs: 1,
  options: [5, 'biiiia'],
  add: (call) =>
    call.finish(name, [call.value()], { ...slideOf(call), window: pairAt(call, 3, 'window') }),
});

function dense(call: Call): GraphValue {
  const [, isShuffled, keepsRank] = call.fields;
  if (isShuffled) throw unsupported('FULLY_CONNECTED with shuffled weights');
  const [x, filter] = [call.value(), call.step.constant(1)];
  if (filter.shape.length !== 2) throw new RangeError('its weights must have two dimensions');
  const rows = keepsRank ? x : reshape(call.graph, x, [-1, filter.shape[1]]);
  return call.finish('dense', [rows, filter, call.optionalConstant(2)], { filterLayout: 'ohwi' });
}

function convTranspose(
  call: Call,
  x: GraphValue,
  bias: number,
  shape: readonly number[],
): GraphValue {
  const [filter, slide] = [call.step.constant(1), slideOf(call)];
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
  return call.finish('convTranspose', [x, filter, call.optionalConstant(bias)], {
    ...slide,
    size: [shape[1], shape[2]],
    filterLayout: 'ohwi',
  });
}

/** Its options are a C struct, in which padding counts from 1. The output's shape follows them. */
function readMediaPipeFields({ customOptions, outputs }: FileOperator): number[] {
  const fields = viewAs(Int32Array, customOptions.subarray(0, 16));
  if (fields.length < 3) return [];
  const [padding, across, down, activation = 0] = fields;
  return [padding - 1, across, down, activation, ...(outputs.at(0)?.shape ?? [])];
}

function mediaPipeConvTranspose(call: Call): GraphValue {
  const { fields } = call;
  if (fields.length === 0) throw new RangeError('its options are too short');
  if (fields[3]) throw unsupported('Convolution2DTransposeBias with a fused activation');
  return convTranspose(call, call.value(), 2, fields.slice(4));
}

export const FILTER_OPERATORS: Operators = {
  CONV_2D: { inputs: 3, options: [1, 'biia11'], add: conv },
  // As in TFLite, the shapes give the depth multiplier, which the options only repeat.
  DEPTHWISE_CONV_2D: {
    inputs: 3,
    options: [2, 'biiia11'],
    add: (call) => convolve(call, 'dwconv', 5),
  },
  MAX_POOL_2D: pooling('maxpool'),
  AVERAGE_POOL_2D: pooling('avgpool'),
  FULLY_CONNECTED: { inputs: 3, options: [8, 'abb'], add: dense },
  TRANSPOSE_CONV: {
    inputs: 4,
    options: [49, 'biia'],
    add: (call) => convTranspose(call, call.value(2), 3, call.integers(0, 4)),
  },
  'custom operator Convolution2DTransposeBias': {
    inputs: 3,
    readFields: readMediaPipeFields,
    add: mediaPipeConvTranspose,
  },
};
