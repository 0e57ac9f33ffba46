import { Draw } from './network/calls.js';
import { run, useChecks } from './tensors/check.js';
import { drawList, drawShape, FLOATS, INTEGERS, listOf, upTo } from './tensors/lists.js';

const { instances, check, checkDraws, checkLarge, expectValues } = useChecks();

const anyAxis = (draw, { length }) => draw.maybe(draw.int(length - 1, -length), 0.8);
const floats = (shape, options) => drawList(new Draw(1), 'float32', shape, options);
const filled = (count, value) => Array(count).fill(value);

// Lines that are shorter than a vector, ragged, long, and a power of two apart.
const LARGE = [[9001, 3], [3, 9001], [2, 197, 197], [7, 600, 9], [2, 37, 512], [40001]];
const LARGE_AXES = LARGE.flatMap((shape) => upTo(shape.length).map((axis) => [shape, axis]));

describe.each(['softmax', 'logSoftmax'])('%s', (name) => {
  test.each(FLOATS)('of %s matches the reference on any axis', (dtype) =>
    checkDraws(60, (draw) => {
      const shape = drawShape(draw, 1);
      const options = { axis: anyAxis(draw, shape), beta: draw.of([undefined, 0.125, 3]) };
      const spread = { scale: draw.of([1, 8, 500]), specials: draw.of([0, 0, 0.03]) };
      return [(g, x) => g[name](x, options), drawList(draw, dtype, shape, spread)];
    }),
  );

  test.each([0, 1])('leaves out what is masked with -Infinity, along axis %i', (axis) => {
    const x = floats([37, 37]);
    const values = x.values.map((value, i) => (i % 37 > i / 37 ? -Infinity : value));
    check((g, masked) => g[name](masked, { axis }), { ...x, values });
  });
});

describe.each(['layerNorm', 'rmsNorm'])('%s', (name) => {
  test.each(FLOATS)('of %s matches the reference from any axis on', (dtype) =>
    checkDraws(60, (draw) => {
      const shape = drawShape(draw, 1);
      const options = { axis: anyAxis(draw, shape), epsilon: draw.maybe(0.5) };
      const [hasScale, hasBias] = [draw.maybe(true), draw.maybe(true)];
      const call = (g, x, scale, bias) =>
        g[name](x, { ...options, scale: hasScale && scale, bias: hasBias && bias });
      const spread = { scale: draw.of([0.01, 4]), mean: draw.of([0, 0, 1000]) };
      const weights = () => drawList(draw, dtype, draw.within(shape, 0));
      return [call, drawList(draw, dtype, shape, spread), weights(), weights()];
    }),
  );
});

describe.each(['softmax', 'logSoftmax', 'layerNorm', 'rmsNorm'])('%s', (name) => {
  test.each(LARGE_AXES)('of %j at axis %i is the same with two threads', (shape, axis) =>
    checkLarge((g, x) => g[name](x, { axis }), floats(shape)),
  );

  test('does not drift over two million values', () => {
    const [pair, copies] = [listOf('float32', [0.1, 0.7]), 2 ** 20];
    const rescale =
      { softmax: (y) => y * copies, logSoftmax: (y) => y + Math.log(copies) }[name] ?? Number;
    for (const lw of instances) {
      const [short] = run(lw, (g, x) => g[name](x), [pair]);
      const [long] = run(lw, (g, x) => g[name](g.tile(x, [copies])), [pair]);
      expect(rescale(long.data.at(-1))).toBeCloseTo(short.data[1], 5);
    }
  });
});

test('a softmax with one clear winner gives exactly 1', () =>
  expectValues(
    (g, x) => g.softmax(x),
    [listOf('float32', [0, ...filled(40, -100)])],
    [1, ...filled(40, 0)],
  ));

test('layerNorm of equal values is zero, however large they are', () => {
  for (const length of [3, 77, 768])
    check((g, x) => g.layerNorm(x), listOf('float32', filled(length, 1000.1)));
});

describe.each(['reduceSum', 'reduceMean', 'reduceProduct', 'reduceMax', 'reduceMin'])(
  '%s',
  (name) => {
    // Long products of other values would overflow, at a point that depends on their order.
    const spread = name === 'reduceProduct' ? { mean: 1, scale: 0.1 } : {};

    test.each([...FLOATS, ...INTEGERS])('of %s matches the reference over any axes', (dtype) =>
      checkDraws(dtype === 'float32' ? 80 : 25, (draw) => {
        const shape = drawShape(draw);
        const some = upTo(shape.length).filter(() => draw.maybe(true));
        const axes = draw.maybe(
          some.map((axis) => draw.of([axis, axis - shape.length])),
          0.85,
        );
        const options = { axes, keepDims: draw.maybe(true) };
        const x = drawList(draw, dtype, shape, { ...spread, specials: draw.of([0, 0, 0.02]) });
        return [(g, value) => g[name](value, options), x];
      }),
    );

    test.each(LARGE_AXES)('of %j at axis %i is the same with two threads', (shape, axes) =>
      checkLarge((g, x) => g[name](x, { axes }), floats(shape, spread)),
    );
  },
);

test.each(LARGE_AXES)('sums of whole numbers are exact, in %j along axis %i', (shape, axes) => {
  const { values } = floats(shape, { scale: 100 });
  const x = listOf('float32', values.map(Math.round), shape);
  const [{ data }] = run(
    instances[0],
    (g, value) => g.reduceSum(g.cast(value, 'int32'), { axes }),
    [x],
  );
  expectValues((g, value) => g.reduceSum(value, { axes }), [x], [...data]);
});

describe('matmul', () => {
  const multiply = (g, a, b) => g.matmul(a, b);

  test.each([...FLOATS, ...INTEGERS])(
    'of %s matches the reference, with batches and vectors',
    (dtype) =>
      checkDraws(dtype === 'float32' ? 80 : 20, (draw) => {
        const batch = upTo(draw.int(3, 0)).map(() => draw.int(3));
        const [rows, depth, columns] = upTo(3).map(
          () => draw.maybe(0, 0.03) ?? draw.of([1, 2, 3, 4, 7, 9, 18]),
        );
        const side = (matrix) =>
          drawList(draw, dtype, draw.maybe([depth], 0.2) ?? [...draw.within(batch, 0), ...matrix]);
        return [multiply, side([rows, depth]), side([depth, columns])];
      }),
  );

  test.each([
    [
      [3, 50, 32],
      [3, 32, 50],
    ],
    [
      [2, 1, 37, 70],
      [3, 70, 19],
    ],
    [[700], [700, 301]],
    [[301, 700], [700]],
  ])('of %j and %j is the same with two threads', (a, b) =>
    checkLarge(multiply, floats(a), floats(b)),
  );

  test('takes a transposed side', () =>
    check(
      (g, a, b) => g.matmul(a, g.transpose(b, [0, 2, 1])),
      floats([2, 9, 5]),
      floats([2, 11, 5]),
    ));

  test('takes an activation', () =>
    expectValues(
      (g, x) => g.matmul(x, x, { activation: 'relu6' }),
      [listOf('float32', [1, -2, 0, 3], [2, 2])],
      [1, 0, 0, 6],
    ));
});
