import { describe, expect, test } from '@jest/globals';
import { cases } from '../cases/cases.js';
import { assertClose } from '../../support/compare.js';
import { runJob } from '../cases/jobs.js';
import { reference } from './reference.js';

const row = (...values) => ({ shape: [1, 1, values.length, 1], data: Float32Array.from(values) });

describe('the reference', () => {
  test.each(cases)('$name', ({ job, expected }) => assertClose(runJob(reference, job), expected));

  test('allows a convolution 1e-5 of its sum of magnitudes', () => {
    const filter = { ...row(3, 2), shape: [1, 2, 1, 1] };
    const { data, tolerance } = reference.dwconv(row(2, -3), filter, { bias: Float32Array.of(-4) });
    expect([data[0], tolerance[0]]).toEqual([-4, 16e-5]);
  });

  test('allows max pooling no error', () => {
    expect([...reference.maxpool(row(2, -3), { window: 1 }).tolerance]).toEqual([0, 0]);
  });
});

describe('the comparer', () => {
  const expected = { ...row(1, NaN, Infinity), tolerance: [0.25, 0.25, 0.25] };

  test('accepts an error within the tolerance', () => {
    expect(() => assertClose(row(1.25, NaN, Infinity), expected)).not.toThrow();
  });

  test.each([
    ['a larger error', row(1.5, 0, 0), 'element [0,0,0,0] of [1,1,3,1] is 1.5'],
    ['a stray NaN', row(NaN, NaN, Infinity), 'element [0,0,0,0]'],
    ['a dropped NaN', row(1, 0, Infinity), 'element [0,0,1,0]'],
    ['the other infinity', row(1, NaN, -Infinity), 'element [0,0,2,0]'],
    ['another shape', { ...expected, shape: [1, 3, 1, 1] }, 'shape [1,3,1,1]'],
  ])('reports %s', (name, actual, message) => {
    expect(() => assertClose(actual, expected)).toThrow(message);
  });
});
