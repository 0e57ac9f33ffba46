import { tensorsOf, testing, withSpecials } from './compare.js';
import { centred, meanOf, SPELT_NORMS, spreadOf } from './spellings.js';

const { stepsOf, expectNoChange, testRandomGraphs } = testing('recognise-norms');

const inputs = tensorsOf([2, 5, 5, 33], [2, 5, 5, 33]);

describe.each(SPELT_NORMS)('%j as %s', (steps, spell) => {
  test.each([[[3]], [[1]], [[2, 3]], [[1, 2]], [[0, 1, 2, 3]]])('is found over axes %j', (axes) =>
    expect(stepsOf((g, x) => spell(g, x, axes), inputs)).toEqual(steps),
  );

  test('gives NaN where its parts did', () =>
    expect(stepsOf((g, x) => spell(g, x, [3]), [withSpecials(inputs[0])])).toEqual(steps));

  test('is left over axes that are not neighbours', () =>
    expectNoChange((g, x) => spell(g, x, [1, 3]), inputs));
});

const over = (g, top, square, axes = [3]) => g.div(top, spreadOf(g, square, axes));

test.each([
  ['the spread of another value', (g, x, y) => over(g, x, g.mul(y, y))],
  [
    'a product that is no square',
    (g, x, y) => over(g, x, g.mul(x, g.abs(y), { activation: 'relu' })),
  ],
  ['a fourth power', (g, x) => over(g, x, g.pow(x, 4))],
  ['a square that is clamped', (g, x) => over(g, x, g.mul(x, x, { activation: { max: 0.5 } }))],
  ['a mean taken off the top alone', (g, x) => over(g, centred(g, x, [3]), g.mul(x, x))],
  ['a mean taken off the bottom alone', (g, x) => over(g, x, g.pow(centred(g, x, [3]), 2))],
  [
    'a sum for the mean',
    (g, x) => g.div(x, g.sqrt(g.add(g.reduceSum(g.mul(x, x), { axes: 3, keepDims: true }), 1))),
  ],
  ['epsilon outside the root', (g, x) => g.div(x, g.add(g.sqrt(meanOf(g, g.mul(x, x), [3])), 1))],
  ['a product with the spread', (g, x) => g.mul(x, spreadOf(g, g.mul(x, x), [3]))],
  ['two over the spread', (g, x) => g.mul(x, g.div(2, spreadOf(g, g.mul(x, x), [3])))],
])('leaves one with %s', (_, call) => expectNoChange(call, inputs));

test.each([
  ['over other axes', (g, x) => centred(g, x, [2])],
  ['of another value', (g, x, y) => g.sub(x, meanOf(g, y, [3]))],
  ['from which the value is taken', (g, x) => g.sub(meanOf(g, x, [3]), x)],
])('a mean %s stays before an RMS norm', (_, deviation) => {
  const call = (g, x, y, d = deviation(g, x, y)) => over(g, d, g.mul(d, d));
  expect(stepsOf(call, inputs)).toEqual(['reduceMean', 'sub', 'rmsNorm']);
});

test('keeps a part that something else reads', () => {
  const call = (g, x, _, d = centred(g, x, [3])) => [over(g, d, g.mul(d, d)), d];
  expect(stepsOf(call, inputs)).toEqual(['reduceMean', 'sub', 'layerNorm']);
});

testRandomGraphs({ favours: 'norms' });
