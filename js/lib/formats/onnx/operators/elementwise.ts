import { unsupported } from '../../../errors.ts';
import type { GraphValue } from '../../../plans/graph.ts';
import { countOf } from '../../../tensors.ts';
import type { Call } from '../call.ts';
import { identity, type Operator, type Operators } from '../node.ts';
import { describeType, dtypeOf } from '../types.ts';

export const FLOAT_MAX = 3.4028234663852886e38;

const direct =
  (name: string): Operator =>
  () =>
  (call) =>
    call.graph.apply(name, call.values());

/** These differ from lanewise's names only by their first letter. */
const SAME_NAMES =
  'Abs Add Atan Ceil Cos Div Equal Exp Floor Greater Less Log Mish Mul Neg Reciprocal Round ' +
  'Sigmoid Sign Sin Softplus Sqrt Sub Tanh Where';

/** Combines any number of inputs, two at a time. */
const fold = (call: Call, name: string): GraphValue =>
  call.values().reduce((result, next) => call.map(name, result, next));

const clip: Operator = (node) => {
  const limit = node.opset < 11 ? FLOAT_MAX : Infinity;
  const [least, most] = [node.float('min', -limit), node.float('max', limit)];
  return (call) => {
    const [x, low, high] = [call.value(0), call.optional(1), call.optional(2)];
    const isFixed = (bound?: GraphValue) =>
      !bound || (bound.isConstant && countOf(bound.shape) === 1);
    if (x.dtype === 'float32' && isFixed(low) && isFixed(high)) {
      const [min, max] = [call.number(1, least), call.number(2, most)];
      if (min <= max) return call.apply('clamp', [x], { clamp: [min, max] });
      return call.map('minimum', call.map('maximum', x, min), max);
    }
    const raised = low ? call.map('maximum', x, low) : x;
    return high ? call.map('minimum', raised, high) : raised;
  };
};

/** The exponent may have a type of its own. */
const pow: Operator = () => (call) => {
  const [base, exponent] = [call.value(0), call.value(1)];
  if (exponent.dtype === 'float32') return call.inFloats(base, (x) => call.map('pow', x, exponent));
  return call.map('pow', base, call.cast(exponent, base.dtype));
};

const dropout: Operator = (node) => {
  node.ignore('ratio', 'seed');
  const [hasMask, maskIsBool] = [node.outputs.length > 1, node.opset >= 10];
  return (call) => {
    if (call.number(2, 0) && call.number(1, 0.5)) throw unsupported('Dropout in training mode');
    const x = call.unwidened(0);
    if (!hasMask) return x;
    const one = call.graph.scalar(1, maskIsBool ? 'bool' : x.dtype);
    return [x, call.apply('expand', [one], { shape: x.shape })];
  };
};

/** These concern only floats of 8 bits. */
const ROUNDING = ['saturate', 'round_mode'];

export const ELEMENTWISE: Operators = {
  ...Object.fromEntries(SAME_NAMES.split(' ').map((name) => [name, direct(name.toLowerCase())])),
  And: direct('logicalAnd'),
  Or: direct('logicalOr'),
  Xor: direct('logicalXor'),
  Not: direct('logicalNot'),
  GreaterOrEqual: direct('greaterEqual'),
  LessOrEqual: direct('lessEqual'),
  HardSwish: direct('hardswish'),
  PRelu: direct('prelu'),
  Mod: (node) => direct(node.flag('fmod') ? 'fmod' : 'mod')(node),
  Gelu: (node) => direct(node.choice('approximate', { none: 'gelu', tanh: 'geluTanh' }))(node),
  Max: () => (call) => fold(call, 'maximum'),
  Min: () => (call) => fold(call, 'minimum'),
  Sum: () => (call) => fold(call, 'add'),
  Mean:
    ({ inputs: { length } }) =>
    (call) =>
      call.map('div', fold(call, 'add'), length),
  Identity: () => identity,
  Dropout: dropout,
  Clip: clip,
  Pow: pow,
  Erf: () => (call) => call.inFloats(call.value(0), (x) => call.map('erf', x)),
  Relu: () => (call) => call.apply('clamp', [call.value(0)], { clamp: [0, Infinity] }),
  LeakyRelu(node) {
    const slope = node.float('alpha', 0.01);
    return (call) => call.map('prelu', call.value(0), slope);
  },
  HardSigmoid(node) {
    const line = { alpha: node.float('alpha', 0.2), beta: node.float('beta', 0.5) };
    return (call) => call.apply('hardsigmoid', [call.value(0)], line);
  },
  Elu(node) {
    const alpha = node.float('alpha', 1);
    return (call) => call.apply('elu', [call.value(0)], { alpha });
  },
  Selu(node) {
    const [alpha, gamma] = [node.float('alpha', 1.6732632), node.float('gamma', 1.050701)];
    return (call) => call.scale(call.apply('elu', [call.value(0)], { alpha }), gamma);
  },
  Swish(node) {
    const alpha = node.float('alpha', 1);
    return (call) => {
      const x = call.value(0);
      return call.map('mul', x, call.map('sigmoid', call.scale(x, alpha)));
    };
  },
  IsNaN: () => (call) => {
    const x = call.value(0);
    return call.map('logicalNot', call.map('equal', x, x));
  },
  IsInf(node) {
    // Nothing equals NaN.
    const above = node.flag('detect_positive', 1) ? Infinity : NaN;
    const below = node.flag('detect_negative', 1) ? -Infinity : NaN;
    return (call) => {
      const x = call.value(0);
      return call.map('logicalOr', call.map('equal', x, above), call.map('equal', x, below));
    };
  },
  Cast(node) {
    node.ignore(...ROUNDING);
    const type = node.int('to');
    const dtype = dtypeOf(type);
    return dtype ? (call) => call.cast(call.unwidened(0), dtype) : node.lack(describeType(type));
  },
  CastLike(node) {
    node.ignore(...ROUNDING);
    return (call) => call.cast(call.unwidened(0), call.unwidened(1).dtype);
  },
};
