// Checks that take any loaded instances and throw at the first wrong element. They use neither Jest
// nor Node, so they also run in a browser. The reference is computed once for all the instances.
import fc from 'fast-check';
import { assertClose } from '../support/compare.js';
import { compileJob, fits, makeJob, runJob } from './cases/jobs.js';
import { reference, suitsWinograd } from './reference/reference.js';

export const PROPERTY_SEED = 20260;

/** Runs a plan whose scratch memory an earlier run has filled with NaN. */
export function runPlanned(lw, job) {
  const plan = compileJob(lw, job);
  try {
    plan.inputs[0].write((view) => void view.fill(NaN));
    plan.invoke();
    return plan.run(job.input)[0];
  } finally {
    plan.dispose();
  }
}

export const FORMS = { 'one call': runJob, "a plan's second run": runPlanned };

export const withAlgorithm = (job, algorithm) => ({
  ...job,
  options: { ...job.options, algorithm },
});

/** The algorithm behind `result`. Under 'auto' it is Winograd only if forcing that gives the same. */
export function algorithmOf(result, job, run) {
  const { algorithm = 'auto' } = job.options;
  if (algorithm !== 'auto') return algorithm;
  if (job.op !== 'conv' || !suitsWinograd(job.input, job.filter, job.options)) return 'direct';
  const forced = run(withAlgorithm(job, 'winograd')).data;
  return result.data.every((value, i) => Object.is(value, forced[i])) ? 'winograd' : 'direct';
}

/** Checks each form against `expected`, or else against the bound of the algorithm that it used. */
export function checkJob(instances, job, expected) {
  const references = {};
  const referenceFor = (algorithm) =>
    (references[algorithm] ??= runJob(reference, withAlgorithm(job, algorithm)));
  for (const lw of instances) {
    for (const [form, run] of Object.entries(FORMS)) {
      const result = run(lw, job);
      const wanted = expected ?? referenceFor(algorithmOf(result, job, (other) => run(lw, other)));
      assertClose(result, wanted, `${lw.build}, ${form}`);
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
