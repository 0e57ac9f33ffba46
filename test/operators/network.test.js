import { useEveryBuild } from '../support/builds.js';
import { assertClose } from '../support/compare.js';
import { expectBadArgument, refusalOf } from '../support/instance.js';
import { CALLS, Draw, forSeeds, runCall } from './network/calls.js';
import { widened } from './network/half-bits.js';
import { halfNetworkReference, networkReference } from './network/reference.js';
import { randomTensor } from '../support/random.js';

const instances = useEveryBuild();

function checkCall(call, inputs) {
  const dtype = inputs[0].dtype ?? 'float32';
  const reference = dtype === 'float16' ? halfNetworkReference : networkReference;
  const expected = call(reference, inputs.map(widened));
  for (const lw of instances) {
    const [result] = runCall(lw, call, inputs).results;
    if (result.dtype !== dtype) throw new Error(`${lw.build}: the result is ${result.dtype}`);
    assertClose(widened(result), expected, lw.build);
  }
}

describe.each(Object.keys(CALLS))('%s matches the reference on every build', (name) => {
  test.each([
    ['in float32', 200, {}],
    ['in half floats', 60, { isHalf: true }],
    ['with NaN and infinities', 60, { hasSpecials: true }],
  ])('%s', (_, count, kind) =>
    forSeeds(count, (seed) => {
      const draw = new Draw(seed, kind);
      checkCall(CALLS[name](draw), draw.inputs);
    }),
  );
});

describe('tensors large enough to be split into tasks match it too:', () => {
  const x = randomTensor([1, 150, 110, 9], 1);
  test.each([
    ['mul', (g, x) => g.mul(x, randomTensor([110, 1], 2))],
    ['activate', (g, x) => g.activate(x, 'sigmoid')],
    [
      'pad',
      (g, x) =>
        g.pad(x, [
          [0, 0],
          [1, 2],
          [3, 0],
          [0, 2],
        ]),
    ],
    ['mean', (g, x) => g.mean(x, {})],
    ['resize', (g, x) => g.resize(x, { size: [211, 140] })],
  ])('%s', (_, call) => checkCall((g, [value]) => call(g, value), [x]));
});

describe('worked examples:', () => {
  const tensor = (shape, ...values) => ({ shape, data: Float32Array.from(values) });
  const row = tensor([1, 1, 2, 1], 0, 12);
  const stretched = (options) => (g, x) => g.resize(x, { size: [1, 4], ...options });
  const spread = (options) => (g, x) =>
    g.convTranspose(x, tensor([1, 3, 1, 1], 1, 10, 100), { strides: [1, 2], ...options });

  test.each([
    ['half-pixel corners', row, stretched({}), [0, 3, 9, 12]],
    ['aligned corners', row, stretched({ corners: 'align' }), [0, 4, 8, 12]],
    ['asymmetric corners', row, stretched({ corners: 'asymmetric' }), [0, 6, 12, 12]],
    [
      'a whole transposed convolution',
      tensor([1, 1, 2, 1], 1, 2),
      spread({}),
      [1, 10, 102, 20, 200],
    ],
    [
      "'same' crops its end",
      tensor([1, 1, 2, 1], 1, 2),
      spread({ padding: 'same' }),
      [1, 10, 102, 20],
    ],
    [
      "depthToSpace in TensorFlow's order",
      tensor([1, 1, 2, 4], 1, 2, 3, 4, 5, 6, 7, 8),
      (g, x) => g.depthToSpace(x, { blockSize: 2 }),
      [1, 2, 5, 6, 3, 4, 7, 8],
    ],
    [
      'softmax of large and masked values',
      tensor([3], 1e30, -Infinity, 1e30),
      (g, x) => g.softmax(x),
      [0.5, 0, 0.5],
    ],
    [
      'a dense filter that fits one way',
      tensor([2], 1, 2),
      (g, x) => g.dense(x, tensor([1, 2], 3, 4)),
      [11],
    ],
    [
      'and one that fits the other',
      tensor([2], 1, 2),
      (g, x) => g.dense(x, tensor([2, 1], 3, 4)),
      [11],
    ],
  ])('%s', (_, x, call, expected) => {
    for (const lw of instances) {
      const [{ data }] = runCall(lw, (g, [value]) => call(g, value), [x]).results;
      expect([...data]).toEqual(expected.map((value) => expect.closeTo(value, 5)));
    }
  });
});

test('outputs take the names that they are given, even two for one value', () => {
  const plan = instances[0].compile((g) => {
    const y = g.add(g.input([2]), 1);
    return [g.output(y, { name: 'first' }), y, g.output(y, { name: 'last' })];
  });
  expect(plan.outputs.map(({ name }) => name)).toEqual(['first', 'output1', 'last']);
  expect(plan.run(Float32Array.of(1, 2)).map(({ data }) => [...data])).toEqual(
    Array(3).fill([2, 3]),
  );
});

describe('a bad call is refused and its cause named:', () => {
  const weights = (...shape) => randomTensor(shape, 1);
  const NO_PADDING = Array(4).fill([0, 0]);

  test.each([
    [/\[1, 4, 6, 8\] and \[3\] do not broadcast/, (g, x) => g.add(x, weights(3))],
    [/broadcast/, (g, x) => g.prelu(x, weights(6))],
    [/dtypes differ/, (g, x) => g.mul(x, g.input([8], { dtype: 'float16' }))],
    [
      /layouts differ/,
      (g) => g.sub(...['nhwc', 'nchw'].map((layout) => g.input([1, 2, 2, 2], { layout }))),
    ],
    [/b must be/, (g, x) => g.add(x, '1')],
    [/b must be/, (g, x) => g.add(x)],
    [/this plan's builder/, (g, x) => g.add(x, { shape: [8], dtype: 'float32' })],
    [/unknown 'activations'/, (g, x) => g.add(x, x, { activations: 'relu' })],
    [/has 2 values/, (g) => g.constant({ data: new Float32Array(2), shape: [3] })],
    [/shape/, (g) => g.input(Array(7).fill(1))],
    [/activation.*'sigmoid'.*not 'tanh'/, (g, x) => g.activate(x, 'tanh')],
    [/activation/, (g, x) => g.activate(x)],
    [/activation\.min/, (g, x) => g.activate(x, { min: 1, max: 0 })],
    [/axis/, (g, x) => g.softmax(x, { axis: 4 })],
    [/beta/, (g, x) => g.softmax(x, { beta: Infinity })],
    [/4 pairs/, (g, x) => g.pad(x, NO_PADDING.slice(1))],
    [/padding.*not -1/, (g, x) => g.pad(x, NO_PADDING.with(1, [-1, 0]))],
    [/limit/, (g, x) => g.pad(x, NO_PADDING.with(1, [2 ** 31 - 1, 2 ** 31 - 1]))],
    [/at least one/, (g) => g.concat([])],
    [/an array/, (g, x) => g.concat(x, x)],
    [/do not join along axis 1/, (g, x) => g.concat([x, weights(1, 4, 6, 7)], { axis: 1 })],
    [/axis/, (g, x) => g.concat([x, x], { axis: -5 })],
    [/\[5, -1\] does not hold/, (g, x) => g.reshape(x, [5, -1])],
    [/\[-1, -1\]/, (g, x) => g.reshape(x, [-1, -1])],
    [/\[4, 48\]|four|rank|dimensions/, (g, x) => g.mean(g.reshape(x, [4, -1]))],
    [
      /\[4, 48\]|four|rank|dimensions/,
      (g, x) => g.conv(g.reshape(x, [4, -1]), weights(1, 1, 1, 1)),
    ],
    [/filterLayout/, (g, x) => g.dense(x, weights(8, 8))],
    [/\[3, 5\]/, (g, x) => g.dense(x, weights(3, 5))],
    [/bias/, (g, x) => g.dense(x, weights(8, 3), { bias: new Float32Array(2) })],
    [/8 channels/, (g, x) => g.convTranspose(x, weights(2, 2, 8, 3))],
    [/leave an output/, (g, x) => g.convTranspose(x, weights(2, 2, 3, 8), { padding: 3 })],
    [/unknown 'dilations'/, (g, x) => g.convTranspose(x, weights(2, 2, 3, 8), { dilations: 2 })],
    [/limit/, (g, x) => g.convTranspose(x, weights(2, 2, 3, 8), { strides: 2 ** 30 })],
    [/blockSize 3/, (g, x) => g.depthToSpace(x, { blockSize: 3 })],
    [/blockSize/, (g, x) => g.depthToSpace(x, { blockSize: 65536 })],
    [/size/, (g, x) => g.resize(x, {})],
    [/mode.*not 'cubic'/, (g, x) => g.resize(x, { size: 2, mode: 'cubic' })],
    [/corners/, (g, x) => g.resize(x, { size: 2, corners: true })],
    [/limit/, (g, x) => g.resize(x, { size: 65536 })],
    [/name must be a string/, (g, x) => g.output(x, { name: 1 })],
  ])('%s', (message, call) => {
    const [lw] = instances;
    expectBadArgument(
      refusalOf(lw, () => lw.compile((g) => call(g, g.input([1, 4, 6, 8])))),
      message,
    );
  });
});
