/** The builder's methods that are no more than the operator of the same name. */

// prettier-ignore
export const UNARY = [
  'abs', 'neg', 'sign', 'ceil', 'floor', 'round', 'reciprocal', 'sqrt', 'exp', 'log', 'sin', 'cos',
  'atan', 'tanh', 'erf', 'sigmoid', 'hardswish', 'silu', 'gelu', 'geluTanh', 'softplus', 'mish',
  'logicalNot',
] as const;

// prettier-ignore
export const BINARY = [
  'add', 'sub', 'mul', 'div', 'floorDivide', 'mod', 'fmod', 'pow', 'maximum', 'minimum',
  'equal', 'greater', 'greaterEqual', 'less', 'lessEqual', 'logicalAnd', 'logicalOr', 'logicalXor',
] as const;

// prettier-ignore
export const REDUCTIONS = [
  'reduceSum', 'reduceMean', 'reduceProduct', 'reduceMax', 'reduceMin',
] as const;
