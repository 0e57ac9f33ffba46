import { LAYOUTS } from '../conformance/cases/sweeps.js';
import { shapeIn } from '../conformance/reference/geometry.js';
import { ACTIVATIONS } from '../operators/network/calls.js';
import { useEveryBuild } from '../support/builds.js';
import { randomTensor } from '../support/random.js';
import { tensorsOf, testing, withSpecials } from './compare.js';
import { imagesIn, producersIn, SIZE } from './producers.js';

const { compare, stepsOf, expectNoChange, testRandomGraphs } = testing('fuse-elementwise');
// Kernels apply a clamp and an addition themselves, and each build has its own.
const onEveryBuild = testing('fuse-elementwise', useEveryBuild());

describe.each(LAYOUTS)('in %s', (layout) => {
  const inputs = imagesIn(layout);
  const producers = producersIn(layout);
  const byChannel = randomTensor(shapeIn(layout, { n: 1, h: 1, w: 1, c: SIZE.c }), 5);

  describe.each(Object.entries(producers))('%s', (label, produce) => {
    const [name] = label.split(' ');

    test('takes in every activation', () => {
      for (const activation of ACTIVATIONS) {
        const call = (g, x) => g.activate(produce(g, x), activation);
        expect(stepsOf(call, inputs)).toEqual([`${name}+activate`]);
      }
    });

    test('takes in another value from either side', () => {
      expect(stepsOf((g, x, y) => g.sub(produce(g, x), y), inputs)).toEqual([`${name}+sub`]);
      const call = (g, x) => g.sub(x, produce(g, x, { activation: 'relu' }));
      expect(stepsOf(call, inputs)).toEqual([`${name}+sub`]);
    });

    test('keeps NaN and infinities where they were, on every build', () => {
      const call = (g, x, y) => g.activate(g.add(y, produce(g, x)), 'relu');
      const steps = onEveryBuild.stepsOf(call, [inputs[0], withSpecials(inputs[1])]);
      expect(steps).toEqual([`${name}+add+activate`]);
    });

    test('takes in a chain, with a slope by channel if channels are last', () => {
      const call = (g, x, y) => g.mul(g.tanh(g.prelu(g.add(produce(g, x), 1), byChannel)), y);
      const joint = layout === 'nhwc' ? '+' : ',';
      expect(stepsOf(call, inputs).join()).toBe(`${name}+add${joint}prelu+tanh+mul`);
    });
  });

  const { dwconv, 'conv 1x1': pointwise } = producers;

  test('a squeeze-and-excite scale and what follows it are one pass', () => {
    const gate = (g, x) => g.sigmoid(pointwise(g, g.mean(x, { layout, keepDims: true })));
    const steps = stepsOf((g, x, y) => g.add(g.hardswish(g.mul(x, gate(g, x))), y), inputs);
    expect(steps).toEqual(['mean', 'conv+sigmoid', 'mul+hardswish+add']);
  });

  test.each([
    [
      'an operand that is a column',
      (g, x) => g.add(pointwise(g, x), randomTensor([x.shape[2], 1], 5)),
    ],
    [
      'a result that is broadcast',
      (g, x) => g.add(pointwise(g, x), randomTensor([2, 1, 1, 1, 1], 5)),
    ],
    ['a value added to itself', (g, x, _, y = pointwise(g, x)) => g.add(y, y)],
    ['a value with two readers', (g, x, _, y = pointwise(g, x)) => [g.abs(y), g.neg(y)]],
    ['a value that is an output', (g, x, _, y = pointwise(g, x)) => [g.abs(y), y]],
    [
      'a value whose reshaping is an output',
      (g, x, _, y = pointwise(g, x)) => [g.abs(y), g.reshape(y, [-1])],
    ],
    [
      'a reshape that changes the rows',
      (g, x) => g.add(g.reshape(pointwise(g, x), [-1, 4]), randomTensor([4], 5)),
    ],
    ['integers', (g, x) => g.neg(g.abs(g.cast(g.mul(x, 9), 'int32')))],
  ])('nothing joins across %s', (_, call) => expectNoChange(call, inputs));

  test('activations and additions keep their order', () => {
    const parts = [
      (g, value) => g.activate(value, { min: -0.25, max: 2 }),
      (g, value) => g.activate(value, { max: -0.5 }),
      (g, value) => g.activate(value, 'hardswish'),
      (g, value, y) => g.add(value, y),
    ];
    for (const [a, b, c] of parts.flatMap((a) => parts.flatMap((b) => parts.map((c) => [a, b, c]))))
      expect(stepsOf((g, x, y) => c(g, b(g, a(g, dwconv(g, x), y), y), y), inputs)).toHaveLength(1);
  });
});

test.each([
  ['dense', (g, x) => g.dense(x, randomTensor([30, 30], 3), { filterLayout: 'io' })],
  ['matmul', (g, x) => g.matmul(x, randomTensor([3, 30, 30], 3))],
  ['layerNorm', (g, x) => g.layerNorm(x)],
])('%s takes in a bias, an activation and a residual', (name, produce) => {
  const call = (g, x) => g.add(x, g.gelu(g.add(produce(g, x), randomTensor([30], 4))));
  expect(stepsOf(call, tensorsOf([3, 7, 30]))).toEqual([`${name}+add+gelu+add`]);
});

test('a long chain is a few passes, and needs no tensor between its links', () => {
  const inputs = tensorsOf([64, 256], [256], [64, 1]);
  const link = (g, x, row, column) => g.sin(g.sub(column, g.mul(x, row)));
  const { plain, alone } = compare(link, inputs);
  expect(alone.steps).toEqual(['mul+sub+sin']);
  expect(plain.bytes - alone.bytes).toBeGreaterThan(0.9 * inputs[0].data.byteLength);

  const chain = (g, x, ...rest) =>
    Array.from({ length: 8 }).reduce((y) => g.mul(link(g, y, ...rest), 0.5), x);
  expect(stepsOf(chain, inputs).length).toBeLessThanOrEqual(5);
});

testRandomGraphs({ favours: 'elementwise' });
