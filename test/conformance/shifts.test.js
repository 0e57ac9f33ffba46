import { test } from '@jest/globals';
import { useEveryBuild } from '../support/builds.js';
import { checkJob } from '../support/conformance.js';
import { makeJob } from '../support/jobs.js';

const instances = useEveryBuild();
const [SIDE, CHANNELS] = [18, 32];

test.each([
  ['first', 0, 2],
  ['last', SIDE - 1, 0],
])('a huge %s row that meets only taps of zero disturbs no convolution', (_, row, keptTaps) => {
  const size = { n: 1, h: SIDE, w: SIDE, c: CHANNELS };
  const options = { padding: 1, layout: 'nhwc' };
  const job = makeJob({ seed: 1, op: 'conv', size, kernel: 3, outputs: CHANNELS, options });
  const rowOf = ({ data }, rows, index) =>
    data.subarray((index * data.length) / rows, ((index + 1) * data.length) / rows);
  rowOf(job.input, SIDE, row).forEach((value, index, cells) => (cells[index] = 1e6 * value));
  for (const taps of [0, 1, 2]) if (taps !== keptTaps) rowOf(job.filter, 3, taps).fill(0);
  checkJob(instances, job);
});
