// Jobs whose cost must follow their output, and not their padding, windows, strides or node count.
// Otherwise the window jobs would take gigabytes or hours, so no clock is needed to tell.
import { withFreshInstance } from '../support/instance.js';
import { elementCount } from '../support/random.js';

let lw;
withFreshInstance((instance) => (lw = instance));

const HUGE = 2 ** 27;
const SMALL_PLAN = 2 ** 15;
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
    const plan = lw.compile((g) => build(g, g.input(x.shape, { layout })));
    expect(lw.bytesInUse).toBeLessThan(SMALL_PLAN);
    const [{ data, shape }] = plan.run(x);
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

describe('a plan can have', () => {
  const NODES = 20_000;

  test('a long chain', () => {
    const plan = lw.compile((g) => upTo(NODES).reduce((y) => g.add(y, 1), g.input([1, 1, 1, 1])));
    expect([...plan.run(Float32Array.of(5))[0].data]).toEqual([NODES + 5]);
  });

  test('many values that are needed at once', () => {
    const plan = lw.compile((g) => {
      const x = g.input([1]);
      return g.concat(upTo(NODES).map((index) => g.mul(g.add(x, index), 2)));
    });
    expect([...plan.run(Float32Array.of(5))[0].data]).toEqual(upTo(NODES).map((i) => 2 * (i + 5)));
  });
});
