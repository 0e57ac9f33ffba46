// Jobs whose cost must follow their output, and not their padding, windows, strides or node count.
import { elementCount } from '../support/random.js';
import { loadMetered } from './metering.js';

let lw, workOf;
beforeEach(async () => void ({ lw, workOf } = await loadMetered()));
afterEach(() => lw.dispose());

const HUGE = 2 ** 27;
const SMALL_PLAN = 2 ** 15;
// A loop over a huge size would take 2,000 times this.
const SMALL_JOB = 2 ** 16;
const ones = (...shape) => ({ shape, data: new Float32Array(elementCount(shape)).fill(1) });
const upTo = (count) => [...Array(count).keys()];

describe.each([
  ['nhwc', 1],
  ['nhwc', 16],
  ['nchw', 1],
  ['nchw', 16],
])('over a 3x3 image of ones in %s with %d channels', (layout, channels) => {
  const x = layout === 'nhwc' ? ones(1, 3, 3, channels) : ones(1, channels, 3, 3);

  /** The first channel of the result. */
  function planeOf(build) {
    let plan, data, shape;
    workOf(() => (plan = lw.compile((g) => build(g, g.input(x.shape, { layout })))), SMALL_JOB);
    expect(lw.bytesInUse).toBeLessThan(SMALL_PLAN);
    workOf(() => ([{ data, shape }] = plan.run(x)), SMALL_JOB);
    plan.dispose();
    const depth = shape[layout === 'nhwc' ? 3 : 1];
    return upTo(data.length / depth).map(
      (pixel) => data[layout === 'nhwc' ? pixel * depth : pixel],
    );
  }

  const centre = (inside, outside) => upTo(9).map((at) => (at === 4 ? inside : outside));
  const all = (value) => Array(9).fill(value);
  const filterLayout = 'hwio';

  test.each([
    ['padding and strides', { padding: HUGE, strides: HUGE }, centre(9, 0)],
    ['dilations', { padding: 'same', dilations: HUGE, strides: 1 }, all(1)],
  ])('huge %s cost little', (_, window, sums) => {
    const options = { ...window, filterLayout };
    const pool = { ...window, window: 3 };
    expect(planeOf((g, y) => g.dwconv(y, ones(3, 3, channels, 1), options))).toEqual(sums);
    expect(planeOf((g, y) => g.conv(y, ones(3, 3, channels, 2), options))).toEqual(
      sums.map((sum) => sum * channels),
    );
    expect(planeOf((g, y) => g.maxpool(y, pool))).toEqual(sums.map((sum) => (sum ? 1 : -Infinity)));
    expect(planeOf((g, y) => g.avgpool(y, pool))).toEqual(sums.map(Math.sign));
  });

  test.each(['maxpool', 'avgpool'])('a huge window of %s costs little', (name) => {
    const options = { window: HUGE, padding: 'same', strides: 1 };
    expect(planeOf((g, y) => g[name](y, options))).toEqual(
      all(1).map((one) => expect.closeTo(one, 6)),
    );
  });

  test.each([
    [{ strides: HUGE, size: 3 }, all(1)],
    [{ strides: HUGE, padding: HUGE }, all(1)],
    [{ strides: HUGE, padding: HUGE - 2, size: 3 }, all(0).with(8, 1)],
    [{ padding: HUGE, size: 3 }, all(0)],
  ])('convTranspose with %j costs little', (window, taps) => {
    const options = { ...window, filterLayout, bias: Float32Array.of(0.5, 0) };
    expect(planeOf((g, y) => g.convTranspose(y, ones(3, 3, 2, channels), options))).toEqual(
      taps.map((count) => count * channels + 0.5),
    );
  });
});

test('a job that is past its allowance is stopped', () => {
  const convolve = (side) => () => lw.conv(ones(1, side, side, 16), ones(3, 3, 16, 16));
  expect(workOf(convolve(4), SMALL_JOB)).toBeGreaterThan(0);
  expect(() => workOf(convolve(256), SMALL_JOB)).toThrow(/more work than/);
});

describe('work is linear in the nodes of', () => {
  const [FEW, GROWTH] = [500, 8];
  // Quadratic work would be GROWTH times as much for each node.
  const SLACK = 1.25;

  const repeat = (count, step, first) => upTo(count).reduce(step, first);
  const conv = (g, x) =>
    g.conv(x, { ...ones(4, 4, 1, 1), data: new Float32Array(16).fill(0.25) }, { layout: 'nchw' });
  const sumUpTo = (count) => (count * (count - 1)) / 2;

  /** Each has an input of [1, 4, 2, 2] ones, and says what its first output's last value is. */
  test.each([
    ['a long chain', (g, x, n) => repeat(n, (y) => g.add(y, 1), x), (n) => n + 1],
    [
      'a wide concatenation',
      (g, x, n) =>
        g.concat(
          upTo(n).map((at) => g.mul(g.add(x, at), 2)),
          { axis: 0 },
        ),
      (n) => 2 * n,
    ],
    [
      'a split into many parts',
      (g, x, n) => g.split(g.tile(x, [n, 1, 1, 1]), n, { axis: 0 }).reduce((a, b) => g.add(a, b)),
      (n) => n,
    ],
    [
      'values that are all needed at once',
      (g, x, n) =>
        upTo(n)
          .map((at) => g.maximum(g.cast(x, 'int32'), at))
          .reduce((a, b) => g.add(a, b)),
      (n) => sumUpTo(n) + 1,
    ],
    ['many outputs', (g, x, n) => upTo(n).map((at) => g.add(x, n - at)), (n) => n + 1],
    [
      'a chain of constants',
      (g, x, n) =>
        g.mul(
          x,
          repeat(n, (c) => g.add(c, 1), g.constant(0)),
        ),
      (n) => n,
    ],
    [
      'a chain of constants that are each read',
      (g, x, n, c = g.constant(0)) => repeat(n, (y) => g.maximum(y, (c = g.add(c, 1))), x),
      (n) => n,
    ],
    [
      'constants that each read the last twice',
      (g, x, n) =>
        g.mul(
          x,
          repeat(n, (c) => g.maximum(c, c), g.constant(3)),
        ),
      () => 3,
    ],
    [
      'a chain that nothing reads',
      (g, x, n) => (repeat(n, (y) => g.exp(y), x), g.neg(x)),
      () => -1,
    ],
    [
      'a chain of transposes and reshapes',
      (g, x, n) => repeat(n, (y) => g.reshape(g.transpose(g.reshape(y, [4, 4])), x.shape), x),
      () => 1,
    ],
    [
      'a chain of convolutions in NCHW, with padding and scales',
      (g, x, n) =>
        repeat(
          n,
          (y) =>
            g.mul(
              conv(
                g,
                g.pad(
                  y,
                  x.shape.map(() => [0, 0]),
                ),
              ),
              -1,
            ),
          x,
        ),
      () => 1,
    ],
    [
      'a chain of scales round one convolution',
      (g, x, n, flip = (y) => g.mul(y, -1)) => repeat(n, flip, conv(g, repeat(n, flip, x))),
      () => 1,
    ],
    [
      'a chain of spelt-out activations',
      (g, x, n) => repeat(n, (y) => g.mul(y, g.sigmoid(y)), g.mul(x, 100)),
      () => 100,
    ],
  ])('%s', (_, build, last) => {
    function workForEachNode(count, most = [Infinity, Infinity]) {
      let plan;
      const compile = () => (plan = lw.compile((g) => build(g, g.input([1, 4, 2, 2]), count)));
      const run = () => expect(plan.run(ones(1, 4, 2, 2))[0].data.at(-1)).toBe(last(count));
      const work = [compile, run].map((job, at) => workOf(job, most[at] * count) / count);
      plan.dispose();
      return work;
    }
    workForEachNode(
      GROWTH * FEW,
      workForEachNode(FEW).map((work) => SLACK * work),
    );
  });
});
