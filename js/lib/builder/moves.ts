/** The builder's operators that only move elements. */
import { checkInteger, checkName, checkNumber, checkOptions, INT32_MAX } from '../checks.ts';
import { wrongType, wrongValue } from '../errors.ts';
import { MAX_RANK } from '../exports.ts';
import { checkShape, formatShape } from '../tensors.ts';
import { methodOf, type Method } from './operator.ts';
import { checkActivation, checkAxis, checkPair } from './options.ts';

const BORDERS = ['constant', 'edge', 'reflect', 'symmetric', 'wrap'] as const;

/** An operator whose one argument is a list of numbers from `smallest` up. */
const withList = (name: string, argument: string, smallest: number): Method =>
  methodOf((graph, input, given) =>
    graph.apply(name, [input], { shape: checkShape(argument, given, 0, MAX_RANK, smallest) }),
  );

const transpose = methodOf((graph, input, given = [...input.shape.keys()].reverse()) =>
  graph.apply('transpose', [input], { axes: checkShape('axes', given, 0, MAX_RANK, -MAX_RANK) }),
);

const slice = methodOf((graph, input, starts, sizes, given) => {
  const rank = input.shape.length;
  const { strides = input.shape.map(() => 1) } = checkOptions('slice', given, ['strides']);
  const steps = checkShape('strides', strides, rank, rank, -INT32_MAX);
  if (steps.includes(0)) throw wrongValue('strides', strides, 'other than 0');
  const before = checkShape('starts', starts, rank, rank, 0);
  return graph.apply('slice', [input], {
    before,
    shape: checkShape('sizes', sizes, rank, rank, 0),
    strides: steps,
  });
});

const split: Method = (take, input, parts, given) => {
  const x = take.value('input', input);
  const axis = checkAxis(checkOptions('split', given, ['axis']).axis);
  const size = x.shape.at(axis) ?? 0;
  if (Array.isArray(parts)) {
    return take.graph.splitAlong(x, axis, checkShape('parts', parts, 1, Infinity, 0));
  }
  const count = checkInteger('parts', parts, 1, Math.max(size, 1));
  if (size % count)
    throw wrongValue('parts', parts, `a divisor of axis ${axis} of ${formatShape(x.shape)}`);
  return take.graph.splitAlong(x, axis, new Array<number>(count).fill(size / count));
};

const concat: Method = (take, values, given) => {
  if (!Array.isArray(values)) throw wrongType("concat's values", values, 'an array');
  const parts = Array.from(values, (value) => take.operand('each value', value));
  const { axis, activation } = checkOptions('concat', given, ['axis', 'activation']);
  return take.graph.apply('concat', parts, {
    axis: checkAxis(axis),
    ...checkActivation(activation),
  });
};

const pad: Method = (take, x, amounts, given) => {
  const input = take.value('input', x);
  const options = checkOptions('pad', given, ['value', 'mode']);
  const rank = input.shape.length;
  const wanted = `${rank} pairs of [before, after], one for each dimension`;
  if (!Array.isArray(amounts)) throw wrongType('padding', amounts, wanted);
  if (amounts.length !== rank) throw wrongValue('padding', amounts, wanted);
  const pairs = input.shape.map((_, axis) => {
    const pair: unknown = amounts[axis];
    if (!Array.isArray(pair) || pair.length !== 2) throw wrongType('padding', amounts, wanted);
    return checkPair('padding', pair, 0);
  });
  const value = checkNumber('value', options.value, 0);
  const fill = input.dtype.startsWith('float') ? undefined : take.operand('value', value, x);
  return take.graph.apply('pad', [input, fill], {
    before: pairs.map(([before]) => before),
    after: pairs.map(([, after]) => after),
    alpha: value,
    border: checkName('mode', options.mode, BORDERS),
  });
};

export const MOVE_METHODS = {
  reshape: withList('reshape', 'shape', -1),
  expand: withList('expand', 'shape', 0),
  tile: withList('tile', 'repeats', 0),
  transpose,
  slice,
  split,
  concat,
  pad,
};
