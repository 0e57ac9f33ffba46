/** The operators that slide a window or multiply by weights. */
import { formatShape } from '../tensors.ts';
import type { Value } from '../types.ts';
import { elementsOf, type Weights } from './constants.ts';
import { unsupported } from './refusals.ts';
import type { Step, Translation, Translations } from './step.ts';
import { viewAs, type Table } from './table.ts';

type Pair = [height: number, width: number];

interface Slide {
  padding: 'same' | 'valid';
  strides: Pair;
}

/** The schema puts width before height. */
const pairAt = (options: Table, slot: number, absent = 0): Pair => [
  options.int(slot + 1, absent),
  options.int(slot, absent),
];

function paddingOf(code: number): Slide['padding'] {
  if (code !== 0 && code !== 1) throw new RangeError('its padding is neither SAME nor VALID');
  return code ? 'valid' : 'same';
}

/** Every window operator's options begin with these. */
const slideOf = (options: Table): Slide => ({
  padding: paddingOf(options.byte(0)),
  strides: pairAt(options, 1),
});

/** About how many windows a dense convolution copies out of its input at a time. */
const WINDOWS_AT_ONCE = 64;

/** Counts the multiply-adds of using all of a filter at each pixel, and the room for its windows. */
function charge(step: Step, shape: readonly number[], filter: Weights, window: number): void {
  const pixels = elementsOf(shape.slice(0, -1));
  step.scope.budget.compute(pixels * filter.data.length);
  step.scope.budget.check([Math.min(pixels, WINDOWS_AT_ONCE), window]);
}

const filterOptions = (step: Step, dilationSlot: number) =>
  ({
    ...slideOf(step.options),
    dilations: pairAt(step.options, dilationSlot, 1),
    filterLayout: 'ohwi',
    bias: step.bias(2),
    activation: step.activation,
  }) as const;

function conv(step: Step): Value {
  const [x, filter] = [step.value(), step.weights(1)];
  const groups = x.shape[3] / filter.shape[3];
  // Where they do not divide, the builder says why the filter does not fit.
  const options = { ...filterOptions(step, 4), groups: Number.isInteger(groups) ? groups : 1 };
  const y = step.g.conv(x, filter, options);
  charge(step, y.shape, filter, elementsOf(filter.shape.slice(1)));
  return y;
}

/** As in TFLite, the shapes give the depth multiplier, which the options only repeat. */
function dwconv(step: Step): Value {
  const filter = step.weights(1);
  const y = step.g.dwconv(step.value(), filter, filterOptions(step, 5));
  charge(step, y.shape, filter, 1);
  return y;
}

const pooling = (kind: 'maxpool' | 'avgpool'): Translation => ({
  inputs: 1,
  optionsType: 5,
  activationSlot: 5,
  add(step) {
    const { g, options, activation } = step;
    const window = pairAt(options, 3);
    const y = g[kind](step.value(), { ...slideOf(options), window, activation });
    step.scope.budget.compute(elementsOf([...y.shape, ...window]));
    return y;
  },
});

function dense(step: Step): Value {
  const { g, options, activation } = step;
  if (options.byte(1)) throw unsupported('FULLY_CONNECTED with shuffled weights');
  const [x, filter] = [step.value(), step.weights(1)];
  if (filter.shape.length !== 2) throw new RangeError('its weights must have two dimensions');
  const rows = options.byte(2) ? x : g.reshape(x, [-1, filter.shape[1]]);
  const y = g.dense(rows, filter, { filterLayout: 'oi', bias: step.bias(2), activation });
  charge(step, y.shape, filter, 1);
  return y;
}

function convTranspose(
  step: Step,
  x: Value,
  slide: Slide,
  bias: number,
  shape: readonly number[],
): Value {
  const filter = step.weights(1);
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
  step.scope.budget.check(shape);
  // Each phase of the strides is a convolution with a share of the taps, over a padded input.
  const taps = slide.strides.map((stride, axis) => Math.ceil(filter.shape[axis + 1] / stride));
  const padded = x.shape.map((size, axis) => size + (taps[axis - 1] ?? 1) - 1);
  charge(step, padded, filter, elementsOf([...taps, x.shape[3]]));
  return step.g.convTranspose(x, filter, {
    ...slide,
    size: [shape[1], shape[2]],
    filterLayout: 'ohwi',
    bias: step.bias(bias),
    activation: step.activation,
  });
}

/** Its options are a C struct, in which padding counts from 1. */
function mediaPipeConvTranspose(step: Step): Value {
  const fields = viewAs(Int32Array, step.operator.customOptions().subarray(0, 16));
  if (fields.length < 3) throw new RangeError('its options are too short');
  const [padding, across, down, activation] = fields;
  if (activation) throw unsupported(`${step.operator.name} with a fused activation`);
  const slide: Slide = { padding: paddingOf(padding - 1), strides: [down, across] };
  return convTranspose(step, step.value(), slide, 2, step.operator.outputs[0].shape);
}

export const FILTER_OPERATORS: Translations = {
  CONV_2D: { inputs: 3, optionsType: 1, activationSlot: 3, add: conv },
  DEPTHWISE_CONV_2D: { inputs: 3, optionsType: 2, activationSlot: 4, add: dwconv },
  MAX_POOL_2D: pooling('maxpool'),
  AVERAGE_POOL_2D: pooling('avgpool'),
  FULLY_CONNECTED: { inputs: 3, optionsType: 8, activationSlot: 0, add: dense },
  TRANSPOSE_CONV: {
    inputs: 4,
    optionsType: 49,
    activationSlot: 3,
    add: (step) =>
      convTranspose(step, step.value(2), slideOf(step.options), 3, step.integers(0, 4)),
  },
  'custom operator Convolution2DTransposeBias': { inputs: 3, add: mediaPipeConvTranspose },
};
