import { Draw } from './network/calls.js';
import { useChecks } from './tensors/check.js';
import { COMPARISONS, LOGIC, ON_FLOATS, ON_INTEGERS } from './tensors/formulas.js';
import { drawList, drawShape, DTYPES, FLOATS, INTEGERS, listOf } from './tensors/lists.js';
import { rangeOf, SPECIALS } from './tensors/lists.js';

const { check, checkDraws, checkLarge, checkThreads, expectValues } = useChecks();

const callOf =
  (name) =>
  (g, ...inputs) =>
    g[name](...inputs);

/** Each operator's name, a dtype that it takes, and the dtypes of all its inputs. */
const signatures = (table, dtypes) =>
  Object.entries(table).flatMap(([name, entry]) =>
    dtypes.map((dtype) => [name, dtype, Array([entry].flat()[0].length).fill(dtype)]),
  );

const SIGNATURES = [
  ...signatures(ON_FLOATS, FLOATS),
  ...signatures(ON_INTEGERS, INTEGERS),
  ...signatures(COMPARISONS, [...FLOATS, ...INTEGERS]),
  ...signatures({ ...LOGIC, equal: COMPARISONS.equal }, ['bool']),
  ...DTYPES.map((dtype) => ['where', dtype, ['bool', dtype, dtype]]),
];

describe.each(SIGNATURES)('%s of %s', (name, dtype, dtypes) => {
  test('matches the reference, with broadcasting, scalars and empty tensors', () =>
    checkDraws(dtype === 'float32' ? 12 * dtypes.length : 8, (draw) => {
      const shape = drawShape(draw);
      const drawInput = (type) => drawList(draw, type, draw.within(shape, 0), { specials: 0.2 });
      return [callOf(name), ...dtypes.map(drawInput)];
    }));

  if (['float32', 'int32', 'bool'].includes(dtype)) {
    test('gives the same bits with two threads', () => {
      const shapes = [[3, 151, 97], [151, 1], [97]];
      checkThreads(
        callOf(name),
        ...dtypes.map((type, i) => drawList(new Draw(i + 1), type, shapes[i])),
      );
    });
  }
});

const EXTREMES = [
  ...SPECIALS,
  1e-45,
  -1e-40,
  1e-20,
  0.1,
  7,
  -33,
  2 ** 23 + 1,
  -(2 ** 24),
  1e20,
  -3.4e38,
];

test.each(SIGNATURES.filter(([, dtype, { length }]) => dtype === 'float32' && length === 2))(
  '%s is right for every pair of extreme values',
  (name) =>
    check(
      callOf(name),
      listOf('float32', EXTREMES, [EXTREMES.length, 1]),
      listOf('float32', EXTREMES),
    ),
);

test.each(SIGNATURES.filter(([, dtype, { length }]) => INTEGERS.includes(dtype) && length === 2))(
  '%s is right at the ends of %s',
  (name, dtype) => {
    const [lowest, highest] = rangeOf(dtype);
    const ends = [lowest, lowest + 1n, -1n, 0n, 1n, 2n, highest - 1n, highest];
    check(callOf(name), listOf(dtype, ends, [ends.length, 1]), listOf(dtype, ends));
  },
);

describe.each(['sub', 'pow', 'greater'])('%s of large tensors broadcasts', (name) => {
  test.each([
    [[70001], []],
    [[], [70001]],
    [[9001, 3], [3]],
    [
      [9001, 1],
      [9001, 3],
    ],
    [
      [5, 1, 259],
      [31, 1],
    ],
    [
      [61, 1],
      [2, 61, 515],
    ],
  ])('%j with %j', (...shapes) =>
    checkLarge(
      callOf(name),
      ...shapes
        .slice(0, 2)
        .map((shape, i) => drawList(new Draw(i + 1), 'float32', shape, { mean: 4 })),
    ),
  );
});

describe('cast', () => {
  const PAIRS = DTYPES.flatMap((from) => DTYPES.map((to) => [from, to]));
  const EDGES = [
    127.9,
    128,
    -128.9,
    -129,
    255.9,
    256,
    65519,
    65520,
    2 ** 31 - 128,
    2 ** 31,
    -(2 ** 31),
    2 ** 63,
    -1e19,
  ];

  test.each(PAIRS)('from %s to %s', (from, to) => {
    const call = (g, x) => g.cast(x, to);
    checkDraws(6, (draw) => [
      call,
      drawList(draw, from, drawShape(draw), { scale: 300, specials: 0.2 }),
    ]);
    checkThreads(call, drawList(new Draw(1), from, [40001]));
  });

  // The last values of a tensor take another path than those that fill vectors.
  test.each(DTYPES)('to %s saturates, wherever a value stands', (to) => {
    for (const value of [...EDGES, ...EXTREMES]) {
      check((g, x) => g.cast(x, to), listOf('float32', Array(5).fill(value)));
    }
  });
});

describe('worked examples:', () => {
  const floats = (...values) => listOf('float32', values);
  const longs = (...values) => listOf('int64', values);
  const LARGE = 2n ** 53n;

  test.each([
    [
      'round takes the even one of two',
      'round',
      [floats(0.5, 1.5, 2.5, -0.5, -2.5)],
      [0, 2, 2, -0, -2],
    ],
    ['mod has the sign of b', 'mod', [floats(7, -7, 7, 6), floats(3, 3, -3, -3)], [1, 2, -2, -0]],
    ['fmod has the sign of a', 'fmod', [floats(7, -7, 7, -6), floats(3, 3, -3, 3)], [1, -1, 1, -0]],
    [
      'whole powers are exact',
      'pow',
      [floats(-2, -3, 10, 2, -0), floats(5, 4, 7, -149, 3)],
      [-32, 81, 1e7, 2 ** -149, -0],
    ],
    [
      'so are square roots',
      'pow',
      [floats(9, 2, -0, -Infinity, -1), floats(0.5)],
      [3, Math.fround(Math.SQRT2), 0, Infinity, NaN],
    ],
    ['integers divide toward zero', 'div', [longs(7n, -7n, 7n), longs(2n, 2n, 0n)], [3n, -3n, 0n]],
    ['or downward', 'floorDivide', [longs(7n, -7n), longs(2n)], [3n, -4n]],
    ['int64 is exact beyond 2^53', 'add', [longs(LARGE), longs(1n)], [LARGE + 1n]],
    ['and compares exactly', 'greater', [longs(LARGE + 1n, LARGE), longs(LARGE)], [1, 0]],
  ])('%s', (_, name, inputs, expected) => expectValues(callOf(name), inputs, expected));

  test.each([
    [
      'hardsigmoid takes alpha and beta',
      (g, x) => g.hardsigmoid(x, { alpha: 0.25, beta: 0.75 }),
      [0, 0.5, 1],
    ],
    ['elu takes alpha', (g, x) => g.floor(g.elu(x, { alpha: 10 })), [-10, -7, 4]],
    ['div takes an activation', (g, x) => g.div(x, 0.5, { activation: 'relu6' }), [0, 0, 6]],
    ['maximum takes one too', (g, x) => g.maximum(x, -2, { activation: { max: 3 } }), [-2, -1, 3]],
    ['a number may come first', (g, x) => g.div(1, x), [-0.25, -1, 0.25]],
    [
      'where takes numbers',
      (g, x) => g.where(g.less(x, 0), -Infinity, x),
      [-Infinity, -Infinity, 4],
    ],
    ['a number takes the dtype of integers', (g, x) => g.div(g.cast(x, 'int32'), 3), [-1n, 0n, 1n]],
    [
      'integers are clamped',
      (g, x) => g.mul(g.cast(x, 'int8'), 2, { activation: 'relu6' }),
      [0n, 0n, 6n],
    ],
    [
      'a chain keeps each cast',
      (g, x) => g.mul(g.cast(g.cast(g.div(x, 3), 'int8'), 'float32'), 3),
      [-3, 0, 3],
    ],
  ])('%s', (_, call, expected) => expectValues(call, [floats(-4, -1, 4)], expected));
});

describe('integers are clamped', () => {
  const bytes = [listOf('int8', [100n, -100n, 3n])];

  test.each([
    ['after they wrap round', (g, x) => g.mul(x, 2, { activation: 'relu' }), [0n, 56n, 6n]],
    [
      'to a lower bound past their range',
      (g, x) => g.activate(x, { min: 200 }),
      [127n, 127n, 127n],
    ],
    ['to an upper one', (g, x) => g.activate(g.cast(x, 'uint8'), { max: -1 }), [0n, 0n, 0n]],
  ])('%s', (_, call, expected) => expectValues(call, bytes, expected));
});

describe('any byte but 0 is true', () => {
  const mask = [listOf('bool', [255, 0, 2, 1, 128])];

  test.each([
    ['as a float', (g, x) => g.cast(x, 'float32'), [1, 0, 1, 1, 1]],
    ['as an integer', (g, x) => g.cast(x, 'int8'), [1n, 0n, 1n, 1n, 1n]],
    ['in a comparison', (g, x) => g.equal(x, 1), [1, 0, 1, 1, 1]],
    ['in reduceMax, which is "any"', (g, x) => g.reduceMax(x), [1]],
    ['in reduceMin, which is "all"', (g, x) => g.reduceMin(g.slice(x, [2], [3])), [1]],
  ])('%s', (_, call, expected) => expectValues(call, mask, expected));
});
