/** The operators that work element by element, with broadcasting. */
import type { Attributes } from '../../plans/attributes.ts';
import type { GraphValue } from '../../plans/graph.ts';
import { cast, reshape } from '../../plans/shapes.ts';
import { operator, type Call, type Operator, type Operators } from './call.ts';
import { FUSED_ACTIVATIONS } from './options.ts';

const unary = (name: string, attributes?: Attributes): Operator =>
  operator(1, (call) => call.finish(name, [call.value()], attributes));

const binary = (name: string, optionsType?: number): Operator =>
  operator(
    2,
    (call) => call.finish(name, [call.value(0), call.value(1)]),
    optionsType ? [optionsType, 'a'] : undefined,
  );

const of = (call: Call, name: string): GraphValue =>
  call.compute(name, call.value(0), call.value(1));

const square = (call: Call, x: GraphValue): GraphValue => call.compute('mul', x, x);

/** TFLite divides in doubles, so a quotient just below a whole number must not round up to it. */
function floorDivide(call: Call): GraphValue {
  const quotient = of(call, 'floorDivide');
  if (!quotient.dtype.startsWith('float')) return quotient;
  const multiple = call.compute('sub', call.value(0), of(call, 'mod'));
  const exact = call.compute('round', call.compute('div', multiple, call.value(1)));
  return call.compute('where', call.compute('less', exact, quotient), exact, quotient);
}

function atan2(call: Call): GraphValue {
  const [y, x] = [call.value(0), call.value(1)];
  // The reciprocal tells -0 from 0, and the value itself is there for -Infinity.
  const isNegative = (value: GraphValue): GraphValue =>
    call.compute('less', call.compute('add', value, call.compute('reciprocal', value)), 0);
  const slope = call.compute('where', call.compute('equal', y, 0), y, of(call, 'div'));
  const angle = call.compute('atan', slope);
  const halfTurn = call.compute('where', isNegative(y), -Math.PI, call.graph.scalar(Math.PI));
  return call.compute('where', isNegative(x), call.compute('add', angle, halfTurn), angle);
}

/** In the first version, a vector of conditions chooses along the first axis. */
const selecting = (choosesRows: boolean): Operator =>
  operator(3, (call) => {
    const [condition, a] = [call.value(0), call.value(1)];
    const isRows = choosesRows && condition.shape.length === 1 && a.shape.length > 1;
    const shape = isRows ? a.shape.map((_, axis) => (axis ? 1 : -1)) : condition.shape;
    return call.compute('where', reshape(call.graph, condition, shape), a, call.value(2));
  });

function dequantize(call: Call): GraphValue {
  if (call.value().dtype.startsWith('float')) return cast(call.graph, call.value(), 'float32');
  throw new RangeError('its input has no scale');
}

export const ELEMENT_OPERATORS: Operators = {
  ADD: binary('add', 11),
  SUB: binary('sub', 28),
  MUL: binary('mul', 21),
  DIV: binary('div', 29),
  FLOOR_DIV: operator(2, floorDivide),
  FLOOR_MOD: binary('mod'),
  POW: binary('pow'),
  MAXIMUM: binary('maximum'),
  MINIMUM: binary('minimum'),
  PRELU: binary('prelu'),
  ATAN2: operator(2, atan2),
  SQUARED_DIFFERENCE: operator(2, (call) => square(call, of(call, 'sub'))),
  ADD_N: operator(Infinity, (call) =>
    call
      .values()
      .reduce((sum, term, index) => (index ? call.compute('add', sum, term) : sum), call.value()),
  ),

  ABS: unary('abs'),
  NEG: unary('neg'),
  SIGN: unary('sign'),
  CEIL: unary('ceil'),
  FLOOR: unary('floor'),
  ROUND: unary('round'),
  SQRT: unary('sqrt'),
  RSQRT: operator(1, (call) => call.compute('reciprocal', call.compute('sqrt', call.value()))),
  SQUARE: operator(1, (call) => square(call, call.value())),
  EXP: unary('exp'),
  LOG: unary('log'),
  SIN: unary('sin'),
  COS: unary('cos'),

  RELU: unary('activate', FUSED_ACTIVATIONS.RELU),
  RELU6: unary('activate', FUSED_ACTIVATIONS.RELU6),
  RELU_N1_TO_1: unary('activate', FUSED_ACTIVATIONS.RELU_N1_TO_1),
  RELU_0_TO_1: unary('activate', { clamp: [0, 1] }),
  TANH: unary('tanh'),
  LOGISTIC: unary('sigmoid'),
  HARD_SWISH: unary('hardswish'),
  ELU: unary('elu', { alpha: 1 }),
  LEAKY_RELU: operator(1, (call) => call.compute('prelu', call.value(), call.fields[0]), [75, 'f']),
  GELU: operator(1, (call) => call.compute(call.fields[0] ? 'geluTanh' : 'gelu', call.value()), [
    116,
    'b',
  ]),

  EQUAL: binary('equal'),
  NOT_EQUAL: operator(2, (call) => call.compute('logicalNot', of(call, 'equal'))),
  GREATER: binary('greater'),
  GREATER_EQUAL: binary('greaterEqual'),
  LESS: binary('less'),
  LESS_EQUAL: binary('lessEqual'),
  LOGICAL_AND: binary('logicalAnd'),
  LOGICAL_OR: binary('logicalOr'),
  LOGICAL_NOT: unary('logicalNot'),
  SELECT: selecting(true),
  SELECT_V2: selecting(false),

  CAST: operator(1, (call) => call.asOutput(call.value())),
  DEQUANTIZE: operator(1, dequantize),
  // Sparse tensors are expanded as they are read.
  DENSIFY: operator(1, (call) => call.value()),
};
