/** Operators that only move elements. */
import type { Attributes } from '../../../plans/attributes.ts';
import { axisOf } from '../../../plans/shapes.ts';
import { checkCount, checkRank } from '../call.ts';
import type { Operator, Operators } from '../node.ts';

const clamp = (value: number, least: number, most: number): number =>
  Math.min(Math.max(value, least), most);

/** ONNX Runtime takes INT32_MAX and INT64_MAX, here rounded, for no end even when going back. */
const NO_END = [2 ** 31 - 1, 2 ** 63];

/** Starts and ends are held inside the axis, so that INT64_MAX and INT64_MIN mean its ends. */
const slice: Operator = (node) => {
  const lists = ['starts', 'ends', 'axes', 'steps'].map((name, index) =>
    node.listOrInput(name, 1 + index),
  );
  return (call) => {
    const x = call.value(0);
    const [starts = call.numbers(1), ends, axes, steps] = lists.map((listOf) => listOf(call));
    const limits = checkCount('ends', ends, starts.length);
    if (axes) checkCount('axes', axes, starts.length);
    if (steps) checkCount('steps', steps, starts.length);
    const [shape, before, strides] = [[...x.shape], x.shape.map(() => 0), x.shape.map(() => 1)];
    starts.forEach((start, index) => {
      const axis = axisOf(axes ? axes[index] : index, shape.length);
      const [size, step] = [x.shape[axis], steps ? steps[index] : 1];
      if (step === 0) throw new RangeError('a step must not be 0');
      const [least, most] = step > 0 ? [0, size] : [-1, size - 1];
      const fromStart = (place: number) => (place < 0 ? place + size : place);
      before[axis] = clamp(fromStart(start), 0, most);
      const end = step < 0 && NO_END.includes(limits[index]) ? -1 : fromStart(limits[index]);
      const distance = clamp(end, least, most) - before[axis];
      shape[axis] = Math.max(Math.ceil(distance / step), 0);
      strides[axis] = shape[axis] > 1 ? step : 1;
    });
    return call.apply('slice', [x], { shape, before, strides });
  };
};

/** Parts of `part` elements, the last of which has what is left. */
export const equalParts = (size: number, part: number, count: number): number[] =>
  Array.from({ length: count }, (_, index) => clamp(size - index * part, 0, part));

const split: Operator = (node) => {
  const [axis, sizesOf, count] = [
    node.int('axis', 0),
    node.listOrInput('split', 1),
    node.outputs.length,
  ];
  node.ignore('num_outputs');
  return (call) => {
    const x = call.value(0);
    const size = x.shape[axisOf(axis, x.shape.length)];
    const given = sizesOf(call);
    const sizes = given?.length ? given : equalParts(size, Math.ceil(size / count), count);
    return call.graph.splitAlong(x, axis, checkCount('split', sizes, count));
  };
};

const BORDERS: Record<string, Attributes['border']> = {
  constant: 'constant',
  edge: 'edge',
  reflect: 'reflect',
  wrap: 'wrap',
};

const pad: Operator = (node) => {
  const [border, alpha] = [node.choice('mode', BORDERS), node.float('value', 0)];
  const padsOf = node.listOrInput('pads', 1);
  return (call) => {
    let x = call.value(0);
    const axes = call.has(3) ? call.numbers(3) : [...x.shape.keys()];
    const pads = checkCount('pads', padsOf(call), 2 * axes.length);
    const [before, after] = [x.shape.map(() => 0), x.shape.map(() => 0)];
    axes.forEach((given, index) => {
      const axis = axisOf(given, x.shape.length);
      const [front, back] = [pads[index], pads[axes.length + index]];
      [before[axis], after[axis]] = [Math.max(front, 0), Math.max(back, 0)];
      // Negative padding crops.
      const [start, cut] = [before[axis] - front, after[axis] - back];
      if (start + cut > 0) x = call.slice(x, axis, start, x.shape[axis] - start - cut);
    });
    return call.apply('pad', [x, call.optional(2)], { before, after, border, alpha });
  };
};

const depthToSpace: Operator = (node) => {
  const [count, isByChannel] = [
    node.int('blocksize'),
    node.choice('mode', { DCR: false, CRD: true }),
  ];
  return (call) => {
    const x = call.value(0);
    if (!isByChannel) return call.apply('depthToSpace', [x], { count, layout: 'nchw' });
    const [batch, depth, height, width] = checkRank('the input', x, 4);
    const channels = depth / (count * count);
    const blocks = call.reshape(x, [batch, channels, count, count, height, width]);
    const spread = call.transpose(blocks, [0, 1, 4, 2, 5, 3]);
    return call.reshape(spread, [batch, channels, height * count, width * count]);
  };
};

const withShape =
  (name: string): Operator =>
  () =>
  (call) =>
    call.apply(name, [call.value(0)], { shape: call.numbers(1) });

export const MOVES: Operators = {
  Slice: slice,
  Split: split,
  Pad: pad,
  DepthToSpace: depthToSpace,
  Expand: withShape('expand'),
  Tile: withShape('tile'),
  SpaceToDepth(node) {
    const count = node.int('blocksize');
    return (call) => call.apply('spaceToDepth', [call.value(0)], { count, layout: 'nchw' });
  },
  Transpose(node) {
    const axes = node.ints('perm');
    return (call) => {
      const x = call.value(0);
      return call.transpose(x, axes ?? [...x.shape.keys()].reverse());
    };
  },
  Concat(node) {
    const axis = node.int('axis');
    return (call) => {
      // As in ONNX Runtime, an empty part may have any shape.
      const parts = call.values();
      const filled = parts.filter(({ shape }) => !shape.includes(0));
      return call.graph.apply('concat', filled.length > 0 ? filled : parts, { axis });
    };
  },
};
