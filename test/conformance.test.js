import { describe, expect, test } from '@jest/globals';
import { supportedBuilds } from 'lanewise';
import { BUILDS, useEveryBuild } from './support/builds.js';
import { cases } from './support/cases.js';
import { checkJob, checkProperties, checkSweep } from './support/conformance.js';
import { operators } from './support/operators/index.js';
import { describeNeeding } from './support/skip.js';

const instances = useEveryBuild();

for (const build of BUILDS) {
  const feature = `an engine with ${build.startsWith('relaxed') ? 'relaxed SIMD' : 'SIMD'}`;
  describeNeeding(feature, supportedBuilds().includes(build), `the ${build} build`, () => {
    test('is among those checked', () => {
      expect(instances.map((lw) => lw.build)).toContain(build);
    });
  });
}

describe.each(operators)('$op on every build', (operator) => {
  for (const { name, job, expected } of cases.filter(({ job }) => job.op === operator.op)) {
    test(name, () => checkJob(instances, job, expected));
  }
  for (const [name, sweep] of Object.entries(operator.sweeps)) {
    test(name, () => checkSweep(instances, sweep));
  }
  test('random combinations of all options', () => checkProperties(instances, operator));
});
