/** The operators that pick elements out by their position, or put them there. */
import type { GraphValue } from '../../plans/graph.ts';
import { axisOf, reshape, transpose } from '../../plans/shapes.ts';
import { operator, type Call, type Operator, type Operators } from './call.ts';
import { axesOf, zeros } from './shape-operators.ts';

function slice(call: Call): GraphValue {
  const x = call.value();
  const [before, sizes] = [1, 2].map((position) => call.integers(position, x.shape.length));
  const shape = sizes.map((size, axis) => (size === -1 ? x.shape[axis] - before[axis] : size));
  return call.finish('slice', [x], { before, shape });
}

/** Each entry of the three lists is a range, one index, a new axis or an ellipsis, as in NumPy. */
function stridedSlice(call: Call): GraphValue {
  const [x, begins] = [call.value(), call.integers(1)];
  const [ends, steps] = [2, 3].map((position) => call.integers(position, begins.length));
  const [beginMask, endMask, ellipsisMask, newAxisMask, shrinkMask, isOffset] = call.fields;
  const isIn = (mask: number, entry: number): boolean => ((mask >> entry) & 1) === 1;
  const named = begins.filter((_, entry) => !isIn(ellipsisMask | newAxisMask, entry)).length;
  let unnamed = x.shape.length - named;
  if (unnamed < 0) throw new RangeError(`it slices ${named} axes of ${x.shape.length}`);

  const [before, strides, shape] = [x.shape.map(() => 0), x.shape.map(() => 1), [...x.shape]];
  const result: number[] = [];
  let axis = 0;
  for (const [entry, step] of steps.entries()) {
    if (isIn(ellipsisMask, entry)) {
      result.push(...shape.slice(axis, (axis += unnamed)));
      unnamed = 0;
    } else if (isIn(newAxisMask, entry)) {
      result.push(1);
    } else {
      if (step === 0) throw new RangeError('its strides must not be 0');
      const size = x.shape[axis];
      const [low, high] = step > 0 ? [0, size] : [-1, size - 1];
      const [first, last] = step > 0 ? [low, high] : [high, low];
      const held = (index: number): number =>
        Math.max(low, Math.min(index < 0 ? index + size : index, high));
      const start = isIn(beginMask, entry) ? first : held(begins[entry]);
      const end = isIn(endMask, entry) ? last : held(ends[entry] + (isOffset ? start : 0));
      const count = Math.max(Math.ceil((end - start) / step), 0);
      if (!isIn(shrinkMask, entry)) result.push(count);
      [before[axis], strides[axis]] = [start, step];
      shape[axis++] = isIn(shrinkMask, entry) ? 1 : count;
    }
  }
  const part = call.graph.apply('slice', [x], { before, strides, shape });
  return reshape(call.graph, part, [...result, ...shape.slice(axis)]);
}

function reverse(call: Call): GraphValue {
  const x = call.value();
  const axes = axesOf(call.integers(1), x);
  const strides = x.shape.map((_, axis) => (axes.includes(axis) ? -1 : 1));
  const before = x.shape.map((size, axis) => (axes.includes(axis) ? size - 1 : 0));
  return call.finish('slice', [x], { before, strides, shape: x.shape });
}

/** One part for each output. */
function splitEvenly(call: Call, x: GraphValue, axis: number): GraphValue[] {
  const { dtypes } = call.use;
  const size = x.shape[axisOf(axis, x.shape.length)];
  if (size % dtypes.length) throw new RangeError(`${dtypes.length} parts do not divide ${size}`);
  return call.graph.splitAlong(
    x,
    axis,
    dtypes.map(() => size / dtypes.length),
  );
}

function splitBySizes(call: Call): GraphValue[] {
  const [x, sizes] = [call.value(), call.integers(1, call.use.dtypes.length)];
  const axis = axisOf(call.integer(2), x.shape.length);
  const rest = sizes.reduce((left, size) => left - Math.max(size, 0), x.shape[axis]);
  return call.graph.splitAlong(
    x,
    axis,
    sizes.map((size) => (size === -1 ? rest : size)),
  );
}

function unpack(call: Call): GraphValue[] {
  const x = call.value();
  const axis = axisOf(call.fields[1], x.shape.length);
  const shape = x.shape.toSpliced(axis, 1);
  return splitEvenly(call, x, axis).map((part) => reshape(call.graph, part, shape));
}

function gather(call: Call): GraphValue {
  const [[axis, batches], indices] = [call.fields, call.value(1)];
  const count = batches < 0 ? batches + indices.shape.length : batches;
  return call.finish('gather', [call.value(), indices], { axis, count });
}

function scatter(call: Call): GraphValue {
  const inputs = [zeros(call, call.integers(2)), call.value(0), call.value(1)];
  return call.finish('scatterND', inputs, { reduction: 'add' });
}

function oneHot(call: Call): GraphValue {
  const [given, count] = [call.value(), call.integer(1)];
  // A negative index chooses nothing in TFLite, where the graph would count it from the end.
  const indices = call.compute('where', call.compute('less', given, 0), count, given);
  const attributes = { axis: call.fields[0], count };
  return call.finish('oneHot', [indices, call.value(3), call.value(2)], attributes);
}

const WHERE: Operator = {
  inputs: 1,
  add: (call) => call.graph.applyAll('nonZero', [call.value()]),
  trim: (call) =>
    transpose(call.graph, call.graph.sliceAlong(call.value(), 1, 0, call.integer(1)), [1, 0]),
};

export const INDEX_OPERATORS: Operators = {
  SLICE: operator(3, slice),
  STRIDED_SLICE: operator(4, stridedSlice, [32, 'iiiiib']),
  REVERSE_V2: operator(2, reverse),
  SPLIT: {
    inputs: 2,
    outputs: Infinity,
    add: (call) => splitEvenly(call, call.value(1), call.integer(0)),
  },
  SPLIT_V: { inputs: 3, outputs: Infinity, add: splitBySizes },
  UNPACK: { inputs: 1, outputs: Infinity, options: [64, 'ii'], add: unpack },
  GATHER: operator(2, gather, [23, 'ii']),
  EMBEDDING_LOOKUP: operator(2, (call) => call.compute('gather', call.value(1), call.value(0))),
  GATHER_ND: operator(2, (call) => call.compute('gatherND', call.value(0), call.value(1))),
  SCATTER_ND: operator(3, scatter),
  ONE_HOT: operator(4, oneHot, [61, 'i']),
  WHERE,
};
