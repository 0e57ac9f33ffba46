/** The operators that reshape, join, pad, repeat or make tensors. */
import type { Attributes } from '../../plans/attributes.ts';
import type { GraphValue } from '../../plans/graph.ts';
import { axisOf, reshape, transpose } from '../../plans/shapes.ts';
import { countOf, formatShape } from '../../tensors.ts';
import { operator, type Call, type Operator, type Operators } from './call.ts';

/** Counted from the start, and each only once. */
export const axesOf = (axes: readonly number[], x: GraphValue): number[] => [
  ...new Set(axes.map((axis) => axisOf(axis, x.shape.length))),
];

function reshaping(call: Call): GraphValue {
  const x = call.value();
  // As in TFLite, a second input counts only if it is a vector.
  const shape = call.optional(1)?.shape.length === 1 ? call.integers(1) : call.use.list;
  // Old converters had no way to write an empty list.
  const isScalar = shape.join() === '0' && countOf(x.shape) === 1;
  return reshape(call.graph, x, isScalar ? [] : shape);
}

function squeeze(call: Call): GraphValue {
  const x = call.value();
  const axes = axesOf(call.use.list, x);
  const kept = x.shape.filter((size, axis) => (axes.length ? !axes.includes(axis) : size !== 1));
  return reshape(call.graph, x, kept);
}

const withNewAxis = (call: Call, x: GraphValue, axis: number): GraphValue =>
  reshape(call.graph, x, x.shape.toSpliced(axisOf(axis, x.shape.length + 1), 0, 1));

function pack(call: Call): GraphValue {
  const [, axis] = call.fields;
  const parts = call.values().map((part) => withNewAxis(call, part, axis));
  return call.finish('concat', parts, { axis });
}

/** Splits a list of [before, after] pairs. */
const marginsOf = (pairs: readonly number[]) => ({
  before: pairs.filter((_, index) => index % 2 === 0),
  after: pairs.filter((_, index) => index % 2),
});

function pad(call: Call, border?: Attributes['border']): GraphValue {
  const x = call.value();
  const margins = marginsOf(call.integers(1, 2 * x.shape.length));
  return call.finish('pad', [x, call.optional(2)], { ...margins, border });
}

/** The blocks' sizes, and the padding or crop of every axis, for the two operators below. */
function batchBlocksOf(call: Call) {
  const { shape } = call.value();
  if (shape.length !== 3 && shape.length !== 4) {
    throw new RangeError(`its input must have 3 or 4 dimensions, not shape ${formatShape(shape)}`);
  }
  const blocks = call.integers(1, shape.length - 2);
  if (blocks.some((size) => size < 1)) throw new RangeError('its blocks must not be empty');
  return { blocks, ...marginsOf([0, 0, ...call.integers(2, 2 * blocks.length), 0, 0]) };
}

function spaceToBatch(call: Call): GraphValue {
  const { graph } = call;
  const { blocks, before, after } = batchBlocksOf(call);
  const padded = graph.apply('pad', [call.value()], { before, after });
  const [batch, ...rest] = padded.shape;
  const sizes = rest.map((size, axis) => size / (blocks[axis] ?? 1));
  if (!sizes.every(Number.isInteger))
    throw new RangeError('its blocks must divide the padded input');
  const split = [
    batch,
    ...blocks.flatMap((block, axis) => [sizes[axis], block]),
    ...rest.slice(-1),
  ];
  const axes = blocks.length > 1 ? [2, 4, 0, 1, 3, 5] : [2, 0, 1, 3];
  const moved = transpose(graph, reshape(graph, padded, split), axes);
  return reshape(graph, moved, [batch * countOf(blocks), ...sizes]);
}

function batchToSpace(call: Call): GraphValue {
  const { graph } = call;
  const { blocks, before, after } = batchBlocksOf(call);
  if (after.some((crop) => crop < 0)) throw new RangeError('its crops must not be negative');
  const [, ...rest] = call.value().shape;
  const axes = blocks.length > 1 ? [2, 3, 0, 4, 1, 5] : [1, 2, 0, 3];
  const moved = transpose(graph, reshape(graph, call.value(), [...blocks, -1, ...rest]), axes);
  const whole = [moved.shape[0], ...rest.map((size, axis) => size * (blocks[axis] ?? 1))];
  const shape = whole.map((size, axis) => size - before[axis] - after[axis]);
  return call.finish('slice', [reshape(graph, moved, whole)], { before, shape });
}

const depthBlocks = (name: string, optionsType: number): Operator =>
  operator(
    1,
    (call) => call.finish(name, [call.value()], { count: call.fields[0], layout: 'nhwc' }),
    [optionsType, 'i'],
  );

const withShape = (name: string, x: number, shape: number): Operator =>
  operator(2, (call) => call.finish(name, [call.value(x)], { shape: call.integers(shape) }));

export const zeros = (call: Call, shape: readonly number[]): GraphValue =>
  call.graph.apply('expand', [call.asOutput(call.graph.scalar(0))], { shape });

const listOf = (call: Call, sizes: readonly number[], shape?: number[]): GraphValue =>
  call.asOutput(call.graph.numbers(sizes, 'int32', shape));

function broadcastShapes(call: Call): GraphValue {
  const [a, b] = [0, 1].map((position) => call.integers(position).toReversed());
  const sizes = (a.length > b.length ? a : b).map((_, axis) => {
    const [left, right] = [a[axis] ?? 1, b[axis] ?? 1];
    if (left === 1 || right === 1 || left === right) return left === 1 ? right : left;
    throw new RangeError(`sizes ${left} and ${right} do not broadcast`);
  });
  return listOf(call, sizes.reverse());
}

function range(call: Call): GraphValue {
  const [start, limit, delta] = [0, 1, 2].map((position) => call.numbers(position, 1)[0]);
  const round = call.value().dtype.startsWith('float') ? Math.fround : Number;
  const steps = round(round(limit - start) / delta);
  if (!(steps >= 0 && steps < Infinity)) {
    throw new RangeError(`steps of ${delta} do not lead from ${start} to ${limit}`);
  }
  return call.finish('range', [call.value(0), call.value(2)], { count: Math.ceil(steps) });
}

export const SHAPE_OPERATORS: Operators = {
  RESHAPE: operator(2, reshaping, [17, 'l']),
  SQUEEZE: operator(1, squeeze, [30, 'l']),
  EXPAND_DIMS: operator(2, (call) => withNewAxis(call, call.value(), call.integer(1))),
  TRANSPOSE: operator(2, (call) => transpose(call.graph, call.value(), call.integers(1))),
  CONCATENATION: operator(
    Infinity,
    (call) => call.finish('concat', call.values(), { axis: call.fields[0] }),
    [10, 'ia'],
  ),
  PACK: operator(Infinity, pack, [59, 'ii']),
  PAD: operator(3, pad),
  PADV2: operator(3, pad),
  MIRROR_PAD: operator(2, (call) => pad(call, call.fields[0] ? 'symmetric' : 'reflect'), [77, 'b']),
  DEPTH_TO_SPACE: depthBlocks('depthToSpace', 94),
  SPACE_TO_DEPTH: depthBlocks('spaceToDepth', 19),
  SPACE_TO_BATCH_ND: operator(3, spaceToBatch),
  BATCH_TO_SPACE_ND: operator(3, batchToSpace),
  TILE: withShape('tile', 0, 1),
  BROADCAST_TO: withShape('expand', 0, 1),
  FILL: withShape('expand', 1, 0),
  ZEROS_LIKE: operator(1, (call) => zeros(call, call.value().shape)),
  RANGE: operator(3, range),
  SHAPE: operator(1, (call) => listOf(call, call.value().shape)),
  RANK: operator(1, (call) => listOf(call, [call.value().shape.length], [])),
  BROADCAST_ARGS: operator(2, broadcastShapes),
};
