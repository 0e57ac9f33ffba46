// Two outside implementations check the reference itself, and then every build directly.
import { describe, test } from '@jest/globals';
import fc from 'fast-check';
import { useEveryBuild } from '../../support/builds.js';
import { assertClose } from '../../support/compare.js';
import { checkJob, PROPERTY_SEED } from '../check.js';
import { makeJob, runJob } from '../cases/jobs.js';
import { operators } from '../cases/operators/index.js';
import { onnxruntime } from './peers/onnxruntime.js';
import { tfjs } from './peers/tfjs.js';
import { reference } from './reference.js';

const instances = useEveryBuild();

/** Keeps to the options that the peer has, and to finite data, where the peers' rules differ. */
const specsFor = (peer, { arbitrary }) =>
  arbitrary
    .map((spec) => ({ ...spec, specials: [], options: { ...spec.options, ...peer.options } }))
    .filter(peer.accepts);

describe.each([tfjs, onnxruntime])('$name', (peer) => {
  test.each(operators)('agrees with the reference and every build on $op', async (operator) => {
    const property = fc.asyncProperty(specsFor(peer, operator), async (spec) => {
      const job = makeJob(spec);
      const expected = runJob(reference, job);
      const theirs = await peer.run(job);
      assertClose(theirs, expected, 'the peer against the reference');
      // Two results that are each within the bound can be twice as far from one another.
      const tolerance = expected.tolerance.map((bound) => 2 * bound);
      checkJob(instances, job, { ...theirs, tolerance });
    });
    await fc.assert(property, { seed: PROPERTY_SEED, numRuns: 200, includeErrorInReport: true });
  });
});
