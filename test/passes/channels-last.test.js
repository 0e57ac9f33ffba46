import { randomTensor } from '../support/random.js';
import { tensorsOf, testing, withSpecials } from './compare.js';

const { compare, stepsOf, expectNoChange, testRandomGraphs } = testing('channels-last');

const [N, C, H, W] = [2, 8, 5, 6];
const inputs = tensorsOf([N, C, H, W], [N, C, H, W]);
const [TO_NHWC, TO_NCHW] = [
  [0, 2, 3, 1],
  [0, 3, 1, 2],
];

const conv = (g, x) =>
  g.conv(x, randomTensor([C, x.shape[1], 3, 3], 3), { layout: 'nchw', padding: 'same' });

describe('between two convolutions of NCHW, only the edges are converted around', () => {
  test.each([
    ['nothing', (g, x) => x, []],
    ['an activation', (g, x) => g.tanh(x), ['tanh']],
    ['a scale by channel', (g, x) => g.mul(x, randomTensor([C, 1, 1], 4)), ['mul']],
    ['pooling', (g, x) => g.maxpool(x, { window: [2, 3] }), ['maxpool']],
    ['a resize', (g, x) => g.resize(x, { size: [7, 4] }), ['resize']],
    [
      'padding',
      (g, x) =>
        g.pad(x, [
          [0, 0],
          [1, 0],
          [0, 2],
          [3, 1],
        ]),
      Array(5).fill('pad'),
    ],
    [
      'a slice',
      (g, x) => g.slice(x, [1, 1, 4, 0], [1, 6, 3, 3], { strides: [1, 1, -1, 2] }),
      ['slice'],
    ],
    ['a concatenation', (g, x) => g.concat([x, x], { axis: 1 }), ['concat', 'concat']],
    ['softmax over channels', (g, x) => g.softmax(x, { axis: 1 }), ['softmax']],
    [
      'a mean of pixels',
      (g, x) => g.mul(x, g.reduceMean(x, { axes: [2, 3], keepDims: true })),
      ['reduceMean', 'mul'],
    ],
    [
      'a norm between transposes',
      (g, x) => g.transpose(g.layerNorm(g.transpose(x, TO_NHWC)), TO_NCHW),
      ['layerNorm'],
    ],
    [
      'a dense layer on tokens',
      (g, x) => {
        const tokens = g.transpose(g.reshape(x, [N, C, H * W]), [0, 2, 1]);
        const made = g.dense(tokens, randomTensor([C, 12], 4));
        return g.reshape(g.transpose(made, [0, 2, 1]), [N, 12, H, W]);
      },
      ['dense'],
    ],
  ])('%s', (_, between, steps) => {
    const call = (g, x) => conv(g, between(g, conv(g, x)));
    expect(stepsOf(call, inputs)).toEqual(['transpose', 'conv', ...steps, 'conv', 'transpose']);
  });
});

test('a channel shuffle is one move', () => {
  const shuffle = (g, x) =>
    g.reshape(g.transpose(g.reshape(x, [N, 2, C / 2, H, W]), [0, 2, 1, 3, 4]), x.shape);
  const steps = stepsOf((g, x) => conv(g, shuffle(g, conv(g, x))), inputs);
  expect(steps).toEqual(['transpose', 'conv', 'transpose', 'conv', 'transpose']);
});

test('an input that is read twice is converted once', () => {
  const steps = stepsOf((g, x) => conv(g, g.add(conv(g, x), x)), inputs);
  expect(steps).toEqual(['transpose', 'conv', 'add', 'conv', 'transpose']);
});

test('an NHWC image that an exporter wrapped in transposes is never moved', () => {
  const wrapped = (g, x) => g.transpose(conv(g, g.transpose(x, TO_NCHW)), TO_NHWC);
  const call = (g, x) => wrapped(g, g.abs(wrapped(g, x)));
  expect(stepsOf(call, tensorsOf([N, H, W, C]))).toEqual(['conv', 'abs', 'conv']);
});

test.each([
  ['cancel', (g, x) => g.abs(g.transpose(g.transpose(x))), ['abs']],
  ['cancel down to the input itself', (g, x) => g.transpose(g.transpose(x)), []],
  [
    'cancel across arithmetic',
    (g, x, y) => g.transpose(g.sub(g.transpose(x), g.transpose(y))),
    ['sub'],
  ],
  ['join', (g, x) => g.transpose(g.exp(g.transpose(x, TO_NHWC)), TO_NHWC), ['exp', 'transpose']],
])('transposes %s', (_, call, steps) =>
  expect(stepsOf(call, inputs.map(withSpecials))).toEqual(steps),
);

test.each([
  ['is flattened', (g, y) => g.dense(g.reshape(y, [N, -1]), randomTensor([C * H * W, 3], 4))],
  ['is cut across its axes', (g, y) => g.reshape(y, [N * C * 3, 10])],
  ['meets a dense layer over its width', (g, y) => g.dense(y, randomTensor([W, 3], 4))],
  ['is multiplied as matrices', (g, y) => g.matmul(y, randomTensor([C, W, 3], 4))],
  [
    'is gathered from',
    (g, y) => g.gather(y, { data: Int32Array.of(3, 0), shape: [2] }, { axis: 1 }),
  ],
  ['is broadcast to a higher rank', (g, y) => g.add(y, randomTensor([3, 1, 1, 1, 1], 4))],
])('an image is put back in its own order where it %s', (_, use) => {
  const steps = stepsOf((g, x) => use(g, conv(g, conv(g, x))), inputs);
  expect(steps.slice(0, 4)).toEqual(['transpose', 'conv', 'conv', 'transpose']);
});

test('every output keeps its own layout', () => {
  const { alone } = compare((g, x, _, y = conv(g, x)) => [y, conv(g, y)], inputs);
  expect(alone.results.map(({ layout }) => layout)).toEqual(['nchw', 'nchw']);
});

test('one operator by itself stays in NCHW', () =>
  expectNoChange((g, x) => g.abs(conv(g, g.neg(x))), inputs));

test('pooling of a few channels stays in NCHW', () => {
  const pool = (g, x) => g.maxpool(x, { window: 2, layout: 'nchw' });
  expectNoChange((g, x) => pool(g, pool(g, x)), tensorsOf([1, 3, 8, 8]));
});

testRandomGraphs({ favours: 'moves' });
