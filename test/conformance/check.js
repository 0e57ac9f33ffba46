// Checks that take any loaded instances and throw at the first wrong element. They use neither Jest
// nor Node, so they also run in a browser. The reference is computed once for all the instances.
import fc from 'fast-check';
import { assertClose } from '../support/compare.js';
import { compileJob, fits, makeJob, runJob } from './cases/jobs.js';
import { reference } from './reference/reference.js';

export const PROPERTY_SEED = 20260;

/** Checks the one-call form, and a plan whose scratch memory an earlier run has filled with NaN. */
export function checkJob(instances, job, expected = runJob(reference, job)) {
  for (const lw of instances) {
    assertClose(runJob(lw, job), expected, `${lw.build}, one call`);
    const plan = compileJob(lw, job);
    try {
      plan.inputs[0].write((view) => void view.fill(NaN));
      plan.invoke();
      assertClose(plan.run(job.input)[0], expected, `${lw.build}, a plan's second run`);
    } finally {
      plan.dispose();
    }
  }
}

export function checkSpec(instances, spec) {
  try {
    checkJob(instances, makeJob(spec));
  } catch (cause) {
    throw new Error(`${cause.message}\nspec: ${JSON.stringify(spec)}`, { cause });
  }
}

/** Checks each of a sweep's specs whose window fits its image. */
export function checkSweep(instances, sweep) {
  let checked = 0;
  for (const spec of sweep()) {
    if (fits(spec)) checkSpec(instances, { seed: ++checked, ...spec });
  }
  if (checked === 0) throw new Error('No spec of the sweep fits its image');
}

export function checkProperties(instances, { arbitrary }, numRuns = 1000) {
  const property = fc.property(arbitrary, (spec) => checkSpec(instances, spec));
  fc.assert(property, { seed: PROPERTY_SEED, numRuns, includeErrorInReport: true });
}
