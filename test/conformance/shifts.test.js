// A huge cell that meets only small taps, whose Winograd rounding would swamp the true sums.
import { expect, test } from '@jest/globals';
import { useEveryBuild } from '../support/builds.js';
import { checkJob } from './check.js';
import { axesOf } from './reference/geometry.js';
import { compileJob, makeJob, slidesOf } from './cases/jobs.js';

const instances = useEveryBuild();
const [SIDE, INPUTS, OUTPUTS] = [18, 40, 36];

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

// Besides zero, these lie just inside and well outside what each size of tile bears.
test.each([Infinity, 1000, 63, 30, 12, 3.9, 2.9])(
  'taps %d times smaller keep the bound',
  (ratio) => {
    for (const kernel of [3, 5]) {
      for (const cell of CORNERS) {
        for (const padding of [0, kernel >> 1]) {
          checkJob(instances, lopsidedJob({ kernel, padding, cell, share: 1 / ratio }));
        }
      }
    }
  },
);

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

test('the middle row of a short image is guarded too', () => {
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

test.each([1, 3.5, 30])("'auto' keeps to Winograd where taps are %d times smaller", (ratio) => {
  for (const lw of instances) {
    const [auto, direct] = ['auto', 'direct'].map((algorithm) => {
      const job = lopsidedJob({ padding: 1, cell: [0, 0], share: 1 / ratio, algorithm });
      const plan = compileJob(lw, job);
      const [{ data }] = plan.run(job.input);
      plan.dispose();
      return data;
    });
    expect(auto).not.toEqual(direct);
  }
});
