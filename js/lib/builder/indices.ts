/** The builder's operators that take or give indices. */
import { DATA_TYPES } from '../arrays.ts';
import { checkBoolean, checkInteger, checkName, checkNumber, checkOptions } from '../checks.ts';
import { INT32_MAX } from '../checks.ts';
import { wrongValue } from '../errors.ts';
import { MAX_RANK } from '../exports.ts';
import type { GraphValue } from '../plans/graph.ts';
import { methodOf, type Method, type Operands } from './operator.ts';
import { checkAxis } from './options.ts';

const REDUCTIONS = ['none', 'add', 'mul', 'maximum', 'minimum'] as const;

/** A number is one index. */
const indicesOf = (take: Operands, given: unknown): GraphValue =>
  typeof given === 'number'
    ? take.graph.scalar(checkInteger('indices', given, -INT32_MAX), 'int32')
    : take.operand('indices', given);

const gather =
  (name: string, known: string[]): Method =>
  (take, input, indices, given) => {
    const { axis = 0, batchDims = 0 } = checkOptions(name, given, known);
    return take.graph.apply(name, [take.operand('input', input), indicesOf(take, indices)], {
      axis: checkAxis(axis),
      count: checkInteger('batchDims', batchDims, 0, MAX_RANK),
    });
  };

const scatter =
  (name: string, known: string[]): Method =>
  (take, input, indices, updates, given) => {
    const { axis = 0, reduction } = checkOptions(name, given, known);
    const inputs = [
      take.operand('input', input),
      indicesOf(take, indices),
      take.operand('updates', updates),
    ];
    return take.graph.apply(name, inputs, {
      axis: checkAxis(axis),
      reduction: checkName('reduction', reduction, REDUCTIONS),
    });
  };

const oneHot: Method = (take, indices, depth, given) => {
  const { axis, off = 0, on = 1 } = checkOptions('oneHot', given, ['axis', 'off', 'on']);
  const inputs = [indicesOf(take, indices), take.operand('off', off), take.operand('on', on)];
  return take.graph.apply('oneHot', inputs, {
    axis: checkAxis(axis),
    count: checkInteger('depth', depth, 0),
  });
};

const triangular = methodOf((graph, input, given) => {
  const { upper = true, diagonal = 0 } = checkOptions('triangular', given, ['upper', 'diagonal']);
  return graph.apply('triangular', [input], {
    upper: checkBoolean('upper', upper),
    count: checkInteger('diagonal', diagonal, -INT32_MAX),
  });
});

const arange: Method = ({ graph }, start, stop, given) => {
  const { step = 1, dtype: named } = checkOptions('arange', given, ['step', 'dtype']);
  const dtype = checkName('dtype', named, DATA_TYPES) ?? 'float32';
  const [first, end, stride] = Object.entries({ start, stop, step }).map(([name, number]) =>
    dtype.startsWith('float')
      ? checkNumber(name, number ?? null, 0)
      : checkInteger(name, number, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER),
  );
  if (stride === 0) throw wrongValue('step', step, 'other than 0');
  const count = checkInteger(
    'the count of values',
    Math.max(Math.ceil((end - first) / stride), 0),
    0,
  );
  const ends = [graph.scalar(first, dtype), graph.scalar(stride, dtype)];
  return graph.apply('cast', [graph.apply('range', ends, { count })], { dtype });
};

const cumulativeSum = methodOf((graph, input, given) => {
  const options = checkOptions('cumulativeSum', given, ['axis', 'exclusive', 'reversed']);
  return graph.apply('cumulativeSum', [input], {
    axis: checkAxis(options.axis),
    exclusive: checkBoolean('exclusive', options.exclusive),
    reverses: checkBoolean('reversed', options.reversed),
  });
});

const extreme = (name: string): Method =>
  methodOf((graph, input, given) => {
    const { axis, keepDims, last } = checkOptions(name, given, ['axis', 'keepDims', 'last']);
    return graph.apply(name, [input], {
      axis: checkAxis(axis),
      keepsDimensions: checkBoolean('keepDims', keepDims),
      takesLast: checkBoolean('last', last),
    });
  });

const topK: Method = (take, input, k, given) => {
  const { axis, smallest } = checkOptions('topK', given, ['axis', 'smallest']);
  return take.graph.applyAll('topK', [take.value('input', input)], {
    axis: checkAxis(axis),
    count: checkInteger('k', k, 0),
    smallest: checkBoolean('smallest', smallest),
  });
};

const nonzero: Method = (take, input) =>
  take.graph.applyAll('nonZero', [take.value('input', input)]);

const nonMaxSuppression: Method = (take, boxes, scores, given) => {
  const known = ['maxPerClass', 'iouThreshold', 'scoreThreshold', 'centred'];
  const options = checkOptions('nonMaxSuppression', given, known);
  const { maxPerClass = INT32_MAX } = options;
  const inputs = [take.operand('boxes', boxes), take.operand('scores', scores)];
  return take.graph.applyAll('nonMaxSuppression', inputs, {
    count: checkInteger('maxPerClass', maxPerClass, 0),
    alpha: checkNumber('iouThreshold', options.iouThreshold, 0.5),
    beta: checkNumber('scoreThreshold', options.scoreThreshold, -Infinity),
    centred: checkBoolean('centred', options.centred),
  });
};

export const INDEX_METHODS = {
  gather: gather('gather', ['axis', 'batchDims']),
  gatherElements: gather('gatherElements', ['axis']),
  gatherND: gather('gatherND', ['batchDims']),
  scatterElements: scatter('scatterElements', ['axis', 'reduction']),
  scatterND: scatter('scatterND', ['reduction']),
  oneHot,
  triangular,
  arange,
  cumulativeSum,
  argMax: extreme('argMax'),
  argMin: extreme('argMin'),
  topK,
  nonzero,
  nonMaxSuppression,
};
