import { randomTensor } from '../support/random.js';
import { tensorsOf, testing, withSpecials } from './compare.js';
import { imagesIn, producersIn, SIZE } from './producers.js';

const { compare, stepsOf, expectNoChange, testRandomGraphs } = testing('in-place');

const inputs = imagesIn('nhwc');
const { n: N, h: H, w: W, c: C } = SIZE;

describe.each(Object.entries(producersIn('nhwc')))('%s', (label, produce) => {
  const [name] = label.split(' ');

  test.each([0, 3])('writes its part of a concatenation along axis %d', (axis) => {
    const call = (g, x, y) => g.concat([g.abs(y), produce(g, x), g.neg(y)], { axis });
    expect(stepsOf(call, [inputs[0], withSpecials(inputs[1])])).toEqual(['abs', name, 'neg']);
  });

  test('reads its part of a split', () => {
    const call = (g, x) =>
      g.split(x, [3, C, 5]).map((part, at) => (at === 1 ? produce(g, part) : g.abs(part)))[1];
    expect(stepsOf(call, tensorsOf([N, H, W, C + 8]))).toEqual([name]);
  });
});

const { 'conv 1x1': conv } = producersIn('nhwc');

test.each([
  [
    'nested concatenations',
    (g, x, y) => g.concat([g.concat([g.abs(x), g.neg(x)]), g.exp(y)]),
    ['abs', 'neg', 'exp'],
  ],
  [
    'a part with another reader',
    (g, x, _, a = g.abs(x)) => g.concat([a, conv(g, a)]),
    ['abs', 'conv'],
  ],
  [
    'concatenations that each extend the last',
    (g, x, y, parts = [g.abs(x), g.neg(y)]) => g.concat([...parts, g.exp(g.concat(parts))]),
    ['abs', 'neg', 'exp'],
  ],
  [
    'a slice of a slice',
    (g, x) => g.abs(g.split(g.split(x, 2, { axis: 0 })[1], [3, 17])[1]),
    ['abs'],
  ],
  [
    'a slice of a concatenation',
    (g, x, y) => g.exp(g.split(g.concat([g.abs(x), g.neg(y)]), [9, 31])[1]),
    ['abs', 'neg', 'exp'],
  ],
])('nothing is copied for %s', (_, call, steps) => expect(stepsOf(call, inputs)).toEqual(steps));

test('the channels of one NCHW image lie in place however few they are', () => {
  const call = (g, x) =>
    g.concat(
      g.split(x, 3, { axis: 1 }).map((part) => g.softmax(part)),
      { axis: 1 },
    );
  expect(stepsOf(call, tensorsOf([1, 3, 4, 5]))).toEqual(['softmax', 'softmax', 'softmax']);
});

test('the parts of an output take no memory of their own', () => {
  const { plain, alone } = compare((g, x, y) => g.concat([g.abs(x), g.neg(y)]), inputs);
  expect(plain.bytes - alone.bytes).toBeGreaterThan(1.9 * inputs[0].data.byteLength);
});

test.each([
  ['an input', (g, x, y) => g.concat([g.abs(x), y])],
  ['a constant', (g, x) => g.concat([g.abs(x), randomTensor(x.shape, 3)])],
  ['an output', (g, x, y, b = g.neg(y)) => [g.concat([g.abs(x), b]), b]],
  ['there twice', (g, x, _, a = g.abs(x)) => g.concat([a, a])],
  [
    'in another concatenation',
    (g, x, y, a = g.abs(x)) => [g.concat([a, g.neg(y)]), g.concat([g.exp(y), a])],
  ],
  ['from an operator that needs it dense', (g, x, y) => g.concat([g.abs(x), g.softmax(y)])],
  [
    'for an operator that needs it dense',
    (g, x, y, b = g.neg(y)) => [g.concat([g.abs(x), b]), g.reshape(b, [-1])],
  ],
  ['narrow', (g, x, y) => g.concat([g.abs(x), g.dense(y, randomTensor([C, 3], 3))])],
])('only a part that is %s is copied', (_, call) =>
  expect(stepsOf(call, inputs).filter((step) => step === 'concat')).toHaveLength(1),
);

test.each([
  ['parts with gaps in two axes', (g, x, y) => g.concat([g.abs(x), g.neg(y)], { axis: 2 })],
  ['a slice with gaps in two axes', (g, x) => g.abs(g.slice(x, [0, 0, 1, 0], [N, H, 5, C]))],
  [
    'a slice with a stride',
    (g, x) => g.abs(g.slice(x, [1, 0, 0, 0], x.shape, { strides: [-1, 1, 1, 1] })),
  ],
  ['a slice that is an output', (g, x) => g.split(g.abs(x), 2, { axis: 0 })],
])('copies %s', (_, call) => expectNoChange(call, inputs));

test('a step that works in place spares a value of which a slice is still to be read', () => {
  const call = (g, x, _, a = g.abs(x), [half] = g.split(a, 2, { axis: 0 })) =>
    g.add(g.sin(g.neg(a)), half);
  expect(stepsOf(call, inputs)).toEqual(['abs', 'neg', 'sin', 'add']);
});

testRandomGraphs({ favours: 'parts' });
