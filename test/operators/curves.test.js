import { useChecks } from './tensors/check.js';
import { ON_FLOATS } from './tensors/formulas.js';
import { listOf, SPECIALS, upTo } from './tensors/lists.js';

const { check, expectValues } = useChecks();

const UNARY = Object.keys(ON_FLOATS).filter((name) => ON_FLOATS[name][0].length === 1);
const evenly = (count, most) => upTo(count + 1).map((i) => most * ((2 * i) / count - 1));

// Some of every binade, then more where the curves bend and where exponentials leave the floats.
const EVERY_SIZE = new Float32Array(Uint32Array.from(upTo(2 ** 14), (i) => i * 262147).buffer);
const SWEEP = listOf('float32', [
  ...EVERY_SIZE,
  ...evenly(20011, 12),
  ...evenly(4001, 110),
  ...SPECIALS,
]);

test.each(UNARY)('%s keeps to its bound over the whole range', (name) =>
  check((g, x) => g[name](x), SWEEP),
);

test.each([2, 3, 0.5, -1.5, 2.2, -7, 40])('so does pow with an exponent of %s', (exponent) =>
  check((g, x, y) => g.pow(x, y), SWEEP, listOf('float32', [exponent])),
);

test.each(['sin', 'cos'])('%s is accurate at the floats nearest its zeros', (name) => {
  const quarterTurns = [...upTo(2000), ...upTo(100).map((i) => 3 ** (i * 0.8))];
  check(
    (g, x) => g[name](x),
    listOf(
      'float32',
      quarterTurns.map((count) => (count * Math.PI) / 2),
    ),
  );
});

test.each(['sign', 'ceil', 'floor', 'round', 'sqrt', 'sin', 'atan', 'tanh', 'erf', 'elu'])(
  '%s keeps the sign of zero',
  (name) => expectValues((g, x) => g[name](x), [listOf('float32', [0, -0])], [0, -0]),
);

const FAR = listOf('float32', [-Infinity, -3e38, -200, 200, 2 ** 127, Infinity]);

test.each([
  ['sigmoid', [0, 0, 0, 1, 1, 1]],
  ['tanh', [1, 1, 1, 1, 1, 1]],
  ['erf', [1, 1, 1, 1, 1, 1]],
  ['exp', [0, 0, 0, Infinity, Infinity, Infinity]],
  ...['silu', 'gelu', 'geluTanh', 'hardswish', 'softplus', 'mish'].map((name) => [
    name,
    [0, 0, 0, 200, 2 ** 127, Infinity],
  ]),
])('%s reaches its limits exactly', (name, sizes) =>
  expectValues((g, x) => g.abs(g[name](x)), [FAR], sizes),
);
