import { randomTensor } from '../support/random.js';
import { tensorsOf, testing, withSpecials } from './compare.js';

const { compare, stepsOf, expectNoChange, testRandomGraphs } = testing('fold-constants');

const inputs = tensorsOf([4, 6]);
const weights = randomTensor([6, 4], 9);

test.each([
  ['arithmetic', (g, c) => g.transpose(g.div(g.sqrt(g.abs(c)), 3))],
  ['moves', (g, c) => g.concat(g.split(g.reshape(c, [4, 6]), 2).reverse())],
  ['a reduction', (g, c) => g.reduceSum(c, { axes: 1 })],
  ['a product', (g, c) => g.matmul(g.transpose(c), g.matmul(c, g.transpose(c)))],
  [
    'a convolution',
    (g, c) => g.reshape(g.conv(g.reshape(c, [1, 2, 3, 4]), randomTensor([1, 1, 4, 4], 3)), [4, 6]),
  ],
  [
    'integers and booleans',
    (g, c) => g.cast(g.greater(g.cast(g.transpose(g.mul(c, 9)), 'int32'), 2), 'float32'),
  ],
  [
    'an operator with two results',
    (g, c) => g.add(...g.topK(g.reshape(c, [4, 6]), 6).map((each) => g.cast(each, 'float32'))),
  ],
])('takes %s of constants out of the run', (_, compute) => {
  expect(stepsOf((g, x) => g.add(x, compute(g, g.constant(weights))), inputs)).toEqual(['add']);
});

test('gives a constant output at every run, with no step', () => {
  const { alone } = compare((g) => g.neg(g.constant(weights)), inputs);
  expect(alone.steps).toEqual([]);
  expect(alone.results[0].data).toEqual(weights.data.map((value) => -value));
});

test('computes NaN and infinities as a run does', () => {
  const call = (g, x) => g.add(x, g.log(g.transpose(g.constant(withSpecials(weights)))));
  expect(stepsOf(call, inputs)).toEqual(['add']);
});

test('keeps a constant that a step and another constant both read', () => {
  const call = (g, x, c = g.transpose(g.constant(weights))) => [g.mul(g.add(x, c), g.exp(c)), c];
  expect(stepsOf(call, inputs)).toEqual(['add', 'mul']);
});

test('leaves whatever depends on an input', () =>
  expectNoChange((g, x) => g.exp(g.add(g.mul(x, 0), randomTensor([6], 1))), inputs));

test('holds only the last of a chain of constants', () => {
  const large = randomTensor([2 ** 16], 1);
  const chain = (g) =>
    [1, 2, 3, 4, 5].reduce((c, term) => g.sin(g.add(c, term)), g.constant(large));
  const { alone } = compare((g, x) => g.add(x, g.reduceMax(chain(g))), inputs);
  expect(alone.bytes).toBeLessThan(large.data.byteLength / 10);
});

testRandomGraphs({ favours: 'constants' });
