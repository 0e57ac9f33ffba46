/** The operators that move, join, resize or average out parts of a tensor. */
import type { Value } from '../types.ts';
import { asFloat32, elementsOf } from './constants.ts';
import { MOST_DIMENSIONS } from './model.ts';
import { unsupported } from './refusals.ts';
import { planShape } from './scope.ts';
import type { Step, Translation, Translations } from './step.ts';

/** Negative axes count from the end. */
function axisOf(axis: number, rank: number): number {
  if (axis < -rank || axis >= rank) throw new RangeError(`axis ${axis} is outside rank ${rank}`);
  return (axis + rank) % rank;
}

const axesOf = (axes: number[], x: Value): Set<number> =>
  new Set(axes.map((axis) => axisOf(axis, x.shape.length)));

const reshaped = (step: Step, x: Value, shape: readonly number[]): Value =>
  step.g.reshape(x, planShape(shape));

function reshape(step: Step): Value {
  // As in TFLite, a second input counts only if it is a vector.
  const isInInput = step.has(1) && step.tensor(1).shape.length === 1;
  const shape = isInInput ? step.integers(1) : step.options.ints(0, 'dimensions', MOST_DIMENSIONS);
  return reshaped(step, step.value(), shape);
}

function squeeze(step: Step): Value {
  const x = step.value();
  const axes = axesOf(step.options.ints(0, 'axes', MOST_DIMENSIONS), x);
  const kept = x.shape.filter((size, axis) => (axes.size > 0 ? !axes.has(axis) : size > 1));
  return reshaped(step, x, kept);
}

function expandDims(step: Step): Value {
  const x = step.value();
  const isScalar = step.tensor(0).shape.length === 0 && elementsOf(x.shape) === 1;
  const shape = isScalar ? [] : [...x.shape];
  shape.splice(axisOf(step.integers(1, 1)[0], shape.length + 1), 0, 1);
  return reshaped(step, x, shape);
}

function mean(step: Step): Value {
  const { g } = step;
  let x = step.value();
  const [axes, keepDims] = [axesOf(step.integers(1), x), step.options.byte(0) !== 0];
  const shape = [...x.shape];
  if (shape.length === 4 && [...axes].sort().join() === '1,2') return g.mean(x, { keepDims });
  // Any other axis becomes the height of an image.
  for (const axis of axes) {
    x = g.mean(g.reshape(x, [elementsOf(shape.slice(0, axis)), shape[axis], 1, -1]));
    step.scope.budget.hold(x.shape);
    shape[axis] = 1;
  }
  return reshaped(step, x, keepDims ? shape : shape.filter((_, axis) => !axes.has(axis)));
}

function pad(step: Step): Value {
  const x = step.value();
  const sizes = step.integers(1, 2 * x.shape.length);
  const fill = step.has(2) ? asFloat32(step.weights(2)) : [0];
  if (fill.length !== 1) throw new RangeError('it must pad with one value');
  const paddings = x.shape.map((_, axis) => [sizes[2 * axis], sizes[2 * axis + 1]] as const);
  return step.g.pad(x, paddings, { value: fill[0] });
}

function concat(step: Step): Value {
  const parts = step.operator.inputs.map((_, position) => step.value(position));
  return step.g.concat(parts, { axis: step.options.int(0), activation: step.activation });
}

/** `slot` is that of align_corners, which half_pixel_centers follows. */
const resizing = (
  mode: 'bilinear' | 'nearest',
  optionsType: number,
  slot: number,
): Translation => ({
  inputs: 2,
  optionsType,
  add(step) {
    const [aligns, centres] = [step.options.byte(slot), step.options.byte(slot + 1)];
    if (aligns && centres) {
      throw unsupported(`${step.operator.name} with both align_corners and half_pixel_centers`);
    }
    const corners = aligns ? 'align' : centres ? 'half-pixel' : 'asymmetric';
    const [height, width] = step.integers(1, 2);
    step.scope.budget.check([height, width]);
    return step.g.resize(step.value(), { size: [height, width], mode, corners });
  },
});

export const SHAPE_OPERATORS: Translations = {
  RESHAPE: { inputs: 2, optionsType: 17, add: reshape },
  SQUEEZE: { inputs: 1, optionsType: 30, add: squeeze },
  EXPAND_DIMS: { inputs: 2, add: expandDims },
  MEAN: { inputs: 2, optionsType: 27, add: mean },
  PAD: { inputs: 2, add: pad },
  PADV2: { inputs: 3, add: pad },
  CONCATENATION: { inputs: Infinity, optionsType: 10, activationSlot: 1, add: concat },
  RESIZE_BILINEAR: resizing('bilinear', 15, 2),
  RESIZE_NEAREST_NEIGHBOR: resizing('nearest', 74, 0),
  DEPTH_TO_SPACE: {
    inputs: 1,
    optionsType: 94,
    add: (step) => step.g.depthToSpace(step.value(), { blockSize: step.options.int(0) }),
  },
};
