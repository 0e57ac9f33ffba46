import { describe, expect, test } from '@jest/globals';
import { expectJobRefused, withFreshInstance } from '../support/instance.js';
import { runJob } from '../conformance/cases/jobs.js';
import { randomTensor } from '../support/random.js';

let lw;
withFreshInstance((instance) => (lw = instance));

const SHAPE = [1, 12, 13, 4];
const PHOTO = [1, 40, 41, 3];
const WINOGRAD = { algorithm: 'winograd' };

const conv = (inputShape, filterShape, options) => ({
  op: 'conv',
  input: randomTensor(inputShape, 1),
  filter: randomTensor(filterShape, 2),
  options,
});

describe('conv refuses', () => {
  test.each([
    [[3, 3, 4, 6], { algorithm: 'fft' }, ['algorithm', 'fft', 'winograd']],
    [[3, 3, 4, 6], { groups: 0 }, ['groups', '0']],
    [[3, 3, 4, 6], { groups: 1.5 }, ['groups', '1.5']],
    [[3, 3, 1, 6], { groups: 3 }, ['groups', '3', '4']],
    [[3, 3, 2, 5], { groups: 2 }, ['groups', '2', '5']],
    [[3, 3, 4, 6], { groups: 2 }, ['filter']],
    [[3, 3, 4, 6], { bias: new Float32Array(4) }, ['bias', '4', '6']],
    [[3, 3, 4, 6], { ...WINOGRAD, strides: 2 }, [/winograd/i, 'stride']],
    [[3, 3, 4, 6], { ...WINOGRAD, strides: [1, 2] }, [/winograd/i, 'stride']],
    [[3, 3, 4, 6], { ...WINOGRAD, dilations: [2, 1] }, [/winograd/i, 'dilat']],
    [[1, 1, 4, 6], WINOGRAD, [/winograd/i, '3x3']],
    [[7, 7, 4, 6], WINOGRAD, [/winograd/i, '3x3']],
    [[3, 5, 4, 6], WINOGRAD, [/winograd/i, '3x3']],
    [[3, 3, 5, 6], {}, ['filter', /3, ?3, ?5, ?6/]],
    [[6, 4, 3, 3], {}, ['filterLayout', 'oihw']],
    [[6, 3, 3, 4], {}, ['filterLayout', 'ohwi']],
    [[3, 3, 4, 6], { layout: 'nchw' }, [/\blayout/, 'nhwc']],
  ])('a filter of %j with %j', (filterShape, options, mentions) => {
    expectJobRefused(lw, conv(SHAPE, filterShape, options), mentions);
  });

  test("PyTorch's first layer on an NHWC photo, until its layout is named", () => {
    const job = (options) => conv(PHOTO, [32, 3, 3, 3], options);
    expectJobRefused(lw, job({}), ['filterLayout', 'oihw']);
    expect(runJob(lw, job({ filterLayout: 'oihw' })).shape).toEqual([1, 38, 39, 32]);
    expect(runJob(lw, job({ filterLayout: 'hwio' })).shape).toEqual([1, 9, 39, 3]);
  });
});

test('avgpool refuses a countPadding that is not a boolean', () => {
  const options = { window: 2, countPadding: 'yes' };
  const job = { op: 'avgpool', input: randomTensor(SHAPE, 1), options };
  expectJobRefused(lw, job, ['countPadding', 'yes']);
});
