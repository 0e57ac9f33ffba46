import { useEveryBuild } from '../support/builds.js';
import { cases } from './cases/cases.js';
import { checkJob, checkProperties, checkSweep } from './check.js';
import { operators } from './cases/operators/index.js';

/** Each operator has a file of its own, so that Jest's workers can share them out. */
export function describeConformance(op) {
  const instances = useEveryBuild();
  const operator = operators.find((each) => each.op === op);
  describe(`${op} on every build`, () => {
    for (const { name, job, expected } of cases.filter(({ job }) => job.op === op)) {
      test(name, () => checkJob(instances, job, expected));
    }
    for (const [name, sweep] of Object.entries(operator.sweeps)) {
      test(name, () => checkSweep(instances, sweep));
    }
    test('random combinations of all options', () => checkProperties(instances, operator));
  });
}
