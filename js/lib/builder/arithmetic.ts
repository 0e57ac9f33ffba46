/** The builder's elementwise operators, products, reductions and norms. */
import { DATA_TYPES } from '../arrays.ts';
import { checkBoolean, checkName, checkNumber, checkOptions } from '../checks.ts';
import { wrongType } from '../errors.ts';
import { MAX_RANK } from '../exports.ts';
import { checkShape, formatShape } from '../tensors.ts';
import { BINARY, REDUCTIONS, UNARY } from './names.ts';
import { forEach, methodOf, type Method, type Operands } from './operator.ts';
import { checkActivation, checkAxis } from './options.ts';

const unary =
  (name: string): Method =>
  (take, input) =>
    take.graph.apply(name, [take.operand('input', input)]);

const binary =
  (name: string): Method =>
  (take, a, b, given) => {
    const sides = [take.operand('a', a, b), take.operand('b', b, a)];
    const { activation } = checkOptions(name, given, ['activation']);
    return take.graph.apply(name, sides, checkActivation(activation));
  };

const notEqual: Method = (take, a, b) => {
  const sides = [take.operand('a', a, b), take.operand('b', b, a)];
  return take.graph.apply('logicalNot', [take.graph.apply('equal', sides)]);
};

const isInf = methodOf((graph, input) => {
  const magnitudes = graph.apply('abs', [graph.apply('cast', [input], { dtype: 'float32' })]);
  return graph.apply('equal', [magnitudes, graph.scalar(Infinity)]);
});

const prelu: Method = (take, input, given) => {
  const [x, slope] = [take.value('input', input), take.operand('slope', given, input)];
  const [, channels, , width] = x.shape;
  // PyTorch's slopes are a plain list of channels, which broadcasting would lay along the width.
  const fitsBoth = slope.shape.length === 1 && slope.shape[0] > 1 && slope.shape[0] === channels;
  const mayBePlanar = ['nchw', 'unknown'].includes(take.graph.layoutOf(x));
  if (fitsBoth && (width === channels || width === 1) && mayBePlanar) {
    const shapes = `[${channels}, 1, 1] for axis 1 or [1, ${channels}] for the last axis`;
    throw new RangeError(
      `slope ${formatShape(slope.shape)} fits two axes; give it shape ${shapes}`,
    );
  }
  return take.graph.apply('prelu', [x, slope]);
};

const activate = methodOf((graph, input, activation) => {
  if (activation === undefined) throw wrongType('activation', activation, 'given');
  return graph.apply('activate', [input], checkActivation(activation));
});

/** An operator whose options are numbers, with these defaults. */
const withNumbers = (name: string, defaults: Record<string, number>): Method =>
  methodOf((graph, input, given) => {
    const options = checkOptions(name, given, Object.keys(defaults));
    const numbers = forEach(Object.keys(defaults), (key) =>
      key === 'axis' ? checkAxis(options.axis) : checkNumber(key, options[key], defaults[key]),
    );
    return graph.apply(name, [input], numbers);
  });

const where: Method = (take, condition, a, b) =>
  take.graph.apply('where', [
    take.operand('condition', condition),
    take.operand('a', a, b),
    take.operand('b', b, a),
  ]);

const cast = methodOf((graph, input, given) => {
  const dtype = checkName('dtype', given, DATA_TYPES);
  if (!dtype) throw wrongType('dtype', given, 'given');
  return graph.apply('cast', [input], { dtype });
});

const reduction = (name: string): Method =>
  methodOf((graph, input, given) => {
    const { axes = [...input.shape.keys()], keepDims } = checkOptions(name, given, [
      'axes',
      'keepDims',
    ]);
    return graph.apply(name, [input], {
      axes:
        typeof axes === 'number'
          ? [checkAxis(axes)]
          : checkShape('axes', axes, 0, MAX_RANK, -MAX_RANK),
      keepsDimensions: checkBoolean('keepDims', keepDims),
    });
  });

const norm =
  (name: string): Method =>
  (take, input, given) => {
    const x = take.value('input', input);
    const options = checkOptions(name, given, ['axis', 'epsilon', 'scale', 'bias']);
    const axis = checkAxis(options.axis);
    const [scale, bias] = ['scale', 'bias'].map((key) =>
      options[key] === undefined ? undefined : take.operand(key, options[key]),
    );
    const count = axis < 0 ? -axis : x.shape.length - axis;
    const alpha = checkNumber('epsilon', options.epsilon, 1e-5);
    return take.graph.apply(name, [x, scale, bias], { axis, count, alpha });
  };

export const ARITHMETIC_METHODS = {
  ...forEach(UNARY, unary),
  ...forEach([...BINARY, 'matmul'], binary),
  ...forEach(REDUCTIONS, reduction),
  ...forEach(['softmax', 'logSoftmax'], (name) => withNumbers(name, { axis: -1, beta: 1 })),
  ...forEach(['layerNorm', 'rmsNorm'], norm),
  hardsigmoid: withNumbers('hardsigmoid', { alpha: 0.2, beta: 0.5 }),
  elu: withNumbers('elu', { alpha: 1 }),
  notEqual,
  isNaN: (take: Operands, input: unknown) => notEqual(take, input, input),
  isInf,
  prelu,
  activate,
  where,
  cast,
};
