/** The operators that move, join, resize or average out parts of a tensor. */
import { unsupported } from '../../errors.ts';
import type { GraphValue } from '../../plans/graph.ts';
import { axisOf, reshape } from '../../plans/shapes.ts';
import { countOf } from '../../tensors.ts';
import type { Call, Operator, Operators } from './call.ts';

const axesOf = (axes: readonly number[], x: GraphValue): Set<number> =>
  new Set(axes.map((axis) => axisOf(axis, x.shape.length)));

function reshaping(call: Call): GraphValue {
  // As in TFLite, a second input counts only if it is a vector.
  const isInInput = call.step.has(1) && call.value(1).shape.length === 1;
  return reshape(call.graph, call.value(), isInInput ? call.integers(1) : call.list);
}

function squeeze(call: Call): GraphValue {
  const x = call.value();
  const axes = axesOf(call.list, x);
  const kept = x.shape.filter((size, axis) => (axes.size > 0 ? !axes.has(axis) : size !== 1));
  return reshape(call.graph, x, kept);
}

function expandDims(call: Call): GraphValue {
  const x = call.value();
  const axis = axisOf(call.integers(1, 1)[0], x.shape.length + 1);
  return reshape(call.graph, x, x.shape.toSpliced(axis, 0, 1));
}

function mean(call: Call): GraphValue {
  const x = call.value();
  const [axes, keepsDimensions] = [[...axesOf(call.integers(1), x)], call.fields[0] !== 0];
  return x.shape.length === 4 && axes.sort().join() === '1,2'
    ? call.finish('mean', [x], { layout: 'nhwc', keepsDimensions })
    : call.finish('reduceMean', [x], { axes, keepsDimensions });
}

function pad(call: Call): GraphValue {
  const x = call.value();
  const sizes = call.integers(1, 2 * x.shape.length);
  const fill = call.optionalConstant(2);
  if (fill && countOf(fill.shape) !== 1) throw new RangeError('it must pad with one value');
  const [before, after] = [0, 1].map((side) => x.shape.map((_, axis) => sizes[2 * axis + side]));
  return call.finish('pad', [x, fill], { before, after });
}

/** The options end with align_corners and half_pixel_centers. */
const resizing = (nearest: boolean, options: Operator['options']): Operator => ({
  inputs: 2,
  options,
  add(call) {
    const [aligns, centres] = call.fields.slice(-2);
    if (aligns && centres) {
      throw unsupported('resizing with both align_corners and half_pixel_centers');
    }
    const corners = aligns ? 'align' : centres ? 'half-pixel' : 'asymmetric';
    const size = call.integers(1, 2);
    return call.finish('resize', [call.value()], { size, nearest, corners, layout: 'nhwc' });
  },
});

export const SHAPE_OPERATORS: Operators = {
  RESHAPE: { inputs: 2, options: [17, 'l'], add: reshaping },
  SQUEEZE: { inputs: 1, options: [30, 'l'], add: squeeze },
  EXPAND_DIMS: { inputs: 2, add: expandDims },
  MEAN: { inputs: 2, options: [27, 'b'], add: mean },
  PAD: { inputs: 2, add: pad },
  PADV2: { inputs: 3, add: pad },
  CONCATENATION: {
    inputs: Infinity,
    options: [10, 'ia'],
    add: (call) => call.finish('concat', call.values(), { axis: call.fields[0] }),
  },
  RESIZE_BILINEAR: resizing(false, [15, 'iibb']),
  RESIZE_NEAREST_NEIGHBOR: resizing(true, [74, 'bb']),
  DEPTH_TO_SPACE: {
    inputs: 1,
    options: [94, 'i'],
    add: (call) =>
      call.finish('depthToSpace', [call.value()], { count: call.fields[0], layout: 'nhwc' }),
  },
};
