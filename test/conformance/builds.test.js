// The other files here check the builds that this engine supports. This one names any that it lacks.
import { supportedBuilds } from 'lanewise';
import { BUILDS, useEveryBuild } from '../support/builds.js';
import { describeNeeding } from '../support/skip.js';

const instances = useEveryBuild();

for (const build of BUILDS) {
  const feature = `an engine with ${build.startsWith('relaxed') ? 'relaxed SIMD' : 'SIMD'}`;
  describeNeeding(feature, supportedBuilds().includes(build), `the ${build} build`, () => {
    test('is among those checked', () => {
      expect(instances.map((lw) => lw.build)).toContain(build);
    });
  });
}
