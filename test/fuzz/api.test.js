import { inProject } from '../../js/scripts/paths.js';
import { expectBadArgument, refusalOf, withFreshInstance } from '../support/instance.js';
import { outputIn } from '../support/processes.js';
import { randomTensor } from '../support/random.js';

let lw;
withFreshInstance((instance) => (lw = instance));

const [SEED, ROUNDS] = [1, 10000];
const SHAPE = [1, 2, 2, 1];

// In a process of its own it runs several times as fast as in Jest's sandbox.
test('a spoilt call works or gets a TypeError or RangeError, and harms nothing', () => {
  const command = [process.execPath, 'test/fuzz/api.js', SEED, ROUNDS].map(String);
  const counts = JSON.parse(outputIn(inProject(), command));
  expect(Math.min(...Object.values(counts))).toBeGreaterThan(ROUNDS / 20);
});

describe.each([
  ['grows', 4096],
  ['shrinks', 4],
  ['is emptied', 0],
])('a buffer that %s after it was checked is refused', (_, bytes) => {
  const other = randomTensor(SHAPE, 1);
  const changing = (key, value, { data }) => ({
    get [key]() {
      data.buffer.resize(bytes);
      return value;
    },
  });

  test.each([
    ['as an input', (x) => lw.maxpool(x, changing('window', 2, x))],
    ['as a filter', (x) => lw.dwconv(other, x, changing('strides', 1, x))],
    [
      'as a constant',
      (x) => lw.compile((g) => g.constant(Object.assign(changing('layout', 'nhwc', x), x))),
    ],
  ])('%s', (name, call) => {
    const data = new Float32Array(new ArrayBuffer(16, { maxByteLength: 4096 }));
    const shape = name === 'as a filter' ? [2, 2, 1, 1] : SHAPE;
    expectBadArgument(
      refusalOf(lw, () => call({ data, shape })),
      'needs a length of 4',
    );
  });
});

test.each([
  ['options that were not awaited', Promise.resolve({ strides: 2 }), /options.*Promise/],
  ['a boxed number as padding', { padding: Object(1) }, /padding.*Number/],
])('%s are not taken for none', (_, options, message) => {
  const call = () => lw.dwconv(randomTensor(SHAPE, 1), randomTensor([1, 1, 1, 1], 1), options);
  expectBadArgument(refusalOf(lw, call), message);
});

test('a plan takes a tensor that is also iterable', () => {
  const x = { data: Float32Array.of(1, 4, 3, 2), dims: SHAPE, *[Symbol.iterator]() {} };
  const plan = lw.compile((g) => g.maxpool(g.input(SHAPE), { window: 2 }));
  expect([...plan.run(x)[0].data]).toEqual([4]);
});
