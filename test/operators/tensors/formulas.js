// The elementwise operators on single values, and the errors that docs/accuracy.md allows them.

// Jest's sandbox makes each look-up of a global slow, so hot loops use these copies.
const { Math, Number, BigInt } = globalThis;
const { abs, exp, floor, fround, log1p, max, min, sqrt, tanh, PI } = Math;

/** By a series whose terms are all of one sign. */
function erf(x) {
  if (!(abs(x) < 6)) return Math.sign(x);
  let sum = x;
  for (let term = x, odd = 3; abs(term) > 1e-17 * abs(sum); odd += 2)
    sum += term *= (2 * x * x) / odd;
  return (2 / sqrt(PI)) * exp(-x * x) * sum;
}

function roundToEven(x) {
  const nearest = Math.round(x);
  return nearest - x === 0.5 && nearest % 2 ? Math.sign(x) * abs(nearest - 1) : nearest;
}

const sigmoid = (x) => 1 / (1 + exp(-x));
const softplus = (x) => max(x, 0) + log1p(exp(-abs(x)));
const gatedBy = (gate) => (x) => (gate(x) === 0 ? 0 : x * gate(x));

function floatMod(a, b) {
  const rest = a % b;
  return rest !== 0 && rest < 0 !== b < 0 ? rest + b : abs(rest) * Math.sign(b);
}

/** JavaScript gives NaN where C gives 1. */
const floatPower = (a, b) =>
  a === 1 || (a === -1 && abs(b) === Number.POSITIVE_INFINITY) ? 1 : a ** b;

const ROUNDED = { relative: 2 ** -24 };
const CLOSE = { relative: 4e-7 };
// What is smaller than this may come out as zero.
const FLUSHED = { absolute: 1e-35 };

/** Each has its formula, and its error unless it is exact. */
export const ON_FLOATS = {
  add: [(a, b) => fround(a + b)],
  sub: [(a, b) => fround(a - b)],
  mul: [(a, b) => fround(a * b)],
  div: [(a, b) => fround(a / b)],
  floorDivide: [(a, b) => floor(fround(a / b))],
  mod: [floatMod, ROUNDED],
  fmod: [(a, b) => a % b],
  pow: [floatPower, CLOSE],
  maximum: [(a, b) => max(a, b)],
  minimum: [(a, b) => min(a, b)],
  prelu: [(x, slope) => (x < 0 ? fround(x * slope) : x)],
  abs: [abs],
  neg: [(x) => -x],
  sign: [Math.sign],
  ceil: [Math.ceil],
  floor: [floor],
  round: [roundToEven],
  reciprocal: [(x) => fround(1 / x)],
  sqrt: [(x) => fround(sqrt(x))],
  exp: [exp, CLOSE],
  log: [Math.log, CLOSE],
  sin: [Math.sin, CLOSE],
  cos: [Math.cos, CLOSE],
  atan: [Math.atan, CLOSE],
  tanh: [tanh, CLOSE],
  erf: [erf, { absolute: 2e-7 }],
  sigmoid: [sigmoid, { ...CLOSE, ...FLUSHED }],
  hardsigmoid: [(x) => min(max(fround(0.2) * x + 0.5, 0), 1), { absolute: 2e-7 }],
  hardswish: [gatedBy((x) => min(max(x + 3, 0), 6) / 6), CLOSE],
  silu: [gatedBy(sigmoid), { relative: 4e-7, absolute: 1e-8 }],
  gelu: [gatedBy((x) => (1 + erf(x / sqrt(2))) / 2), { relative: 2e-7, absolute: 7e-7 }],
  geluTanh: [
    gatedBy((x) => sigmoid(sqrt(8 / PI) * (x + 0.044715 * x ** 3))),
    { relative: 4e-7, absolute: 2e-8 },
  ],
  elu: [(x) => (x < 0 ? Math.expm1(x) : x), CLOSE],
  softplus: [softplus, { relative: 6e-7 }],
  mish: [gatedBy((x) => tanh(softplus(x))), { relative: 6e-7, ...FLUSHED }],
};

const dividing = (formula) => (a, b) => (b === 0n ? 0n : formula(a, b));
const integerMod = dividing((a, b) => ((a % b) + b) % b);

/** Only the last 64 bits are kept. A negative exponent rounds toward zero. */
function integerPower(base, exponent) {
  if (exponent < 0n) return base * base === 1n ? integerPower(base, -exponent) : 0n;
  if (exponent === 0n) return 1n;
  const root = integerPower(base, exponent / 2n);
  return BigInt.asIntN(64, root * root * (exponent % 2n ? base : 1n));
}

/** Their results still have to wrap round. */
export const ON_INTEGERS = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: dividing((a, b) => a / b),
  floorDivide: dividing((a, b) => (a - integerMod(a, b)) / b),
  mod: integerMod,
  fmod: dividing((a, b) => a % b),
  pow: integerPower,
  maximum: (a, b) => (a > b ? a : b),
  minimum: (a, b) => (a < b ? a : b),
  prelu: (x, slope) => (x < 0n ? x * slope : x),
  abs: (x) => (x < 0n ? -x : x),
  neg: (x) => -x,
  sign: (x) => BigInt(x > 0n) - BigInt(x < 0n),
};

export const COMPARISONS = {
  equal: (a, b) => a === b,
  greater: (a, b) => a > b,
  greaterEqual: (a, b) => a >= b,
  less: (a, b) => a < b,
  lessEqual: (a, b) => a <= b,
};

export const LOGIC = {
  logicalAnd: (a, b) => a && b,
  logicalOr: (a, b) => a || b,
  logicalXor: (a, b) => a !== b,
  logicalNot: (a) => !a,
};
