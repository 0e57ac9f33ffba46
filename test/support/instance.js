import { afterEach, beforeEach, expect } from '@jest/globals';
import { load } from 'lanewise';
import { checkSpec } from '../conformance/check.js';
import { compileJob, runJob } from '../conformance/cases/jobs.js';

/** Hands each test a fresh instance of the default build, and disposes of it afterwards. */
export function withFreshInstance(receive) {
  let lw;
  beforeEach(async () => void receive((lw = await load())));
  afterEach(() => lw.dispose());
}

export function thrownBy(action) {
  try {
    action();
  } catch (error) {
    return error;
  }
  throw new Error('The call was not refused');
}

/** A TypeError or RangeError of the library's own, whose message has each of the `mentions`. */
export function expectBadArgument(error, ...mentions) {
  expect(['TypeError', 'RangeError']).toContain(error.name);
  expect(error.message).not.toMatch(/Cannot (read|destructure)|is not (a function$|iterable)/);
  for (const mention of mentions) expect(error.message).toMatch(mention);
}

/** Checks that `action` throws, leaks nothing and leaves the instance working. Gives the error. */
export function refusalOf(lw, action) {
  const before = lw.bytesInUse;
  const error = thrownBy(action);
  expect(error.name).not.toBe('RuntimeError');
  expect(lw.bytesInUse).toBe(before);
  const size = { n: 1, h: 5, w: 6, c: 7 };
  checkSpec([lw], { op: 'dwconv', size, kernel: 3, outputs: 7, options: { padding: 1 } });
  return error;
}

/** The one-call form and the builder must both refuse. */
export function expectJobRefused(lw, job, mentions) {
  expectBadArgument(
    refusalOf(lw, () => runJob(lw, job)),
    ...mentions,
  );
  expectBadArgument(
    refusalOf(lw, () => compileJob(lw, job)),
    ...mentions,
  );
}
