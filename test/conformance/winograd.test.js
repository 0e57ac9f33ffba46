// Winograd's rounding follows the largest value in a tile, and must not spoil the outputs near it.
import { expect, test } from '@jest/globals';
import { useEveryBuild } from '../support/builds.js';
import { assertClose } from '../support/compare.js';
import { randomStream } from '../support/random.js';
import { algorithmOf, checkJob, FORMS, runPlanned, withAlgorithm } from './check.js';
import { reference } from './reference/reference.js';
import { axesOf } from './reference/geometry.js';
import { makeJob, runJob, slidesOf } from './cases/jobs.js';

const instances = useEveryBuild();
const [SIDE, INPUTS, OUTPUTS] = [18, 40, 36];

/** An NHWC convolution with 'same' padding, whose inputs are valueAt(y, x, channel, noise). */
function jobOf(valueAt, { side = 24, c = 16, outputs = 8, kernel = 3, bias, ...options } = {}) {
  const size = { n: 1, h: side, w: side, c };
  const spec = { op: 'conv', size, kernel, outputs, bias };
  const job = makeJob({ ...spec, options: { padding: 'same', filterLayout: 'hwio', ...options } });
  const { data } = job.input;
  for (let i = 0, pixel = 0; pixel < side * side; pixel++) {
    for (let channel = 0; channel < c; channel++, i++)
      data[i] = valueAt(Math.floor(pixel / side), pixel % side, channel, data[i]);
  }
  return job;
}

const resultsOf = (job) =>
  instances.flatMap((lw) => Object.values(FORMS).map((run) => run(lw, job)));

describe.each(['auto', 'winograd'])('under %s', (algorithm) => {
  test.each([1e6, -1e9])('a pixel of %d leaves the average beside it alone', (huge) => {
    const job = jobOf((y, x) => (y === 3 && x === 3 ? huge : 1), { algorithm });
    job.filter.data.fill(1 / 144);
    for (const { data } of resultsOf(job)) expect(data[0]).toBeCloseTo(4 / 9, 5);
    checkJob(instances, job);
  });

  test.each([3, 5])('a depth map keeps its readings beside a region of 65535, at %d', (kernel) => {
    const depth = (y, x, _, noise) => (y >= 5 && y < 14 && x >= 9 && x < 16 ? 65535 : 2 + noise);
    checkJob(instances, jobOf(depth, { kernel, algorithm }));
  });

  test.each([false, true])('a window of zeros gives exactly the bias (any: %s)', (bias) => {
    const job = jobOf((y, x) => (y % 7 === 2 && x % 9 === 4 ? 1 : 0), { bias, algorithm });
    const isEmpty = (pixel) => Math.abs((Math.floor(pixel / 24) % 7) - 2) > 1;
    const ofEmptyRows = (data) => data.filter((_, i) => isEmpty(Math.floor(i / 8)));
    for (const { data } of resultsOf(job)) {
      const empty = ofEmptyRows(data);
      expect(empty.length).toBeGreaterThan(0);
      expect(empty.filter((value, i) => value !== (job.options.bias?.[i % 8] ?? 0))).toHaveLength(
        0,
      );
    }
    checkJob(instances, job);
  });

  test.each([16, 130, 512])('%d equal channels keep the bound beside steps of any height', (c) => {
    for (const height of [2, 3, 6, 12, 31]) {
      const step = (y, x) => (y % 7 > 3 || x % 7 > 3 ? height * (-1) ** (x + y) : 1) * 1.1;
      const job = jobOf(step, { side: 12, c, outputs: 9, algorithm });
      // Each output has one tap.
      job.filter.data.forEach((_, i, all) => (all[i] = Math.floor(i / 9 / c) === i % 9 ? 0.7 : 0));
      checkJob(instances, job);
    }
  });

  test.each([3, 5])('patches of any level keep the bound in each group, at %d', (kernel) => {
    for (let side = 1; side <= 31; side += 3) {
      const level = (y, x, channel) => {
        const chance = randomStream(1000 * (y >> 2) + 10 * Math.floor(x / 5) + (channel >> 3))();
        return chance < 0.2 ? 0 : 1e4 ** (chance ** 4);
      };
      const patchy = (y, x, channel, noise) => noise * level(y, x, channel);
      const options = { side, kernel, outputs: 22, groups: 2, bias: true, algorithm };
      checkJob(instances, jobOf(patchy, { ...options, padding: kernel - 1 + (side % 2) }));
    }
  });
});

describe('bytes under whole-number weights', () => {
  function wholeJob(options) {
    const byte = (y, x, channel, noise) => Math.floor(128 + 127.9 * noise);
    const job = jobOf(byte, { outputs: 16, ...options });
    job.filter.data.forEach((weight, i, all) => (all[i] = Math.round(4 * weight)));
    return job;
  }

  test.each([3, 5])('give whole numbers, at %d', (kernel) => {
    const job = wholeJob({ kernel });
    const { data, shape } = runJob(reference, job);
    for (const result of resultsOf(job)) assertClose(result, { data, shape });
  });

  test.each(['hwio', 'oihw', 'ohwi'])('take Winograd if the last in %s is not whole', (order) => {
    const job = wholeJob({ filterLayout: order });
    for (const lw of instances) expect(choiceFor(lw, job)).toBe('direct');
    job.filter.data[job.filter.data.length - 1] = 0.5;
    for (const lw of instances) expect(choiceFor(lw, job)).toBe('winograd');
  });
});

/** What 'auto' takes in a plan, for a job whose result tells the algorithms apart. */
function choiceFor(lw, job) {
  const run = (other) => runPlanned(lw, other);
  expect(algorithmOf(run(withAlgorithm(job, 'direct')), job, run)).toBe('direct');
  return algorithmOf(run(job), job, run);
}

/** In one channel, `cell` is huge, and the taps that it meets are `share` of the others' size. */
function lopsidedJob({ kernel = 3, height = SIDE, cell, channel = 5, share = 0, ...given }) {
  const options = { padding: 0, groups: 1, filterLayout: 'hwio', ...given };
  const { padding, groups, filterLayout } = options;
  const size = { n: 1, h: height, w: SIDE, c: INPUTS * groups };
  const spec = { op: 'conv', size, kernel, outputs: OUTPUTS * groups, options };
  const job = makeJob(spec);
  job.input.data[(cell[0] * SIDE + cell[1]) * size.c + channel] = 12_345_678;

  const meets = (axis, tap) => {
    const output = cell[axis] + padding - tap;
    return output >= 0 && output < slidesOf(spec)[axis].count;
  };
  const { data, shape } = job.filter;
  const { step } = axesOf(shape, filterLayout);
  const first = (channel % INPUTS) * step.i + Math.floor(channel / INPUTS) * OUTPUTS * step.o;
  for (let y = 0; y < kernel; y++) {
    for (let x = 0; x < kernel; x++) {
      for (let output = 0; output < OUTPUTS; output++) {
        const at = first + y * step.h + x * step.w + output * step.o;
        data[at] = Math.sign(data[at]) * (meets(0, y) && meets(1, x) ? share : 1);
      }
    }
  }
  return job;
}

const LAST = SIDE - 1;
const CORNERS = [0, LAST].flatMap((y) => [0, LAST].map((x) => [y, x]));

test.each([Infinity, 1000, 30, 3])('taps %d times smaller keep the bound', (ratio) => {
  for (const kernel of [3, 5]) {
    for (const cell of CORNERS) {
      for (const padding of [0, kernel >> 1]) {
        checkJob(instances, lopsidedJob({ kernel, padding, cell, share: 1 / ratio }));
      }
    }
  }
});

test.each(['hwio', 'oihw', 'ohwi'])('one channel of one group is enough, in %s', (filterLayout) => {
  for (const channel of [0, INPUTS - 1, 2 * INPUTS - 1]) {
    checkJob(
      instances,
      lopsidedJob({ filterLayout, groups: 2, channel, padding: 1, cell: [0, 0] }),
    );
  }
});

test.each([
  ['first', 0, 2],
  ['last', SIDE - 1, 0],
])('a huge %s row that meets only taps of zero disturbs no convolution', (_, row, keptTaps) => {
  const size = { n: 1, h: SIDE, w: SIDE, c: 32 };
  const options = { padding: 1, layout: 'nhwc' };
  const job = makeJob({ seed: 1, op: 'conv', size, kernel: 3, outputs: 32, options });
  const rowOf = ({ data }, rows, index) =>
    data.subarray((index * data.length) / rows, ((index + 1) * data.length) / rows);
  rowOf(job.input, SIDE, row).forEach((value, index, cells) => (cells[index] = 1e6 * value));
  for (const taps of [0, 1, 2]) if (taps !== keptTaps) rowOf(job.filter, 3, taps).fill(0);
  checkJob(instances, job);
});

test('a huge cell in the middle row of a short image keeps the bound', () => {
  checkJob(instances, lopsidedJob({ kernel: 5, height: 7, cell: [3, 9] }));
});

test('a corner that is huge in every channel, and meets only an identity, keeps the bound', () => {
  const c = 192;
  const size = { n: 1, h: SIDE, w: SIDE, c };
  const job = makeJob({ op: 'conv', size, kernel: 3, outputs: c, options: { padding: 1 } });
  for (let channel = 0; channel < c; channel++) job.input.data[channel] *= 1e7;
  const CENTRE = 4;
  for (const tap of [0, 1, 3, CENTRE]) job.filter.data.fill(0, tap * c * c, (tap + 1) * c * c);
  for (let channel = 0; channel < c; channel++)
    job.filter.data[(CENTRE * c + channel) * c + channel] = 0.4;
  checkJob(instances, job);
});

test("'auto' keeps to Winograd whatever the filter, and redoes only what is near a huge cell", () => {
  const job = lopsidedJob({ padding: 1, cell: [0, 0] });
  const lowerHalf = ({ data }) => data.subarray(data.length / 2);
  for (const lw of instances) {
    expect(choiceFor(lw, job)).toBe('winograd');
    const direct = lowerHalf(runPlanned(lw, withAlgorithm(job, 'direct')));
    const same = lowerHalf(runPlanned(lw, job)).filter((value, i) => value === direct[i]);
    expect(same.length).toBeLessThan(direct.length / 2);
  }
});
