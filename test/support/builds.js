import { afterAll, beforeAll } from '@jest/globals';
import { load, supportedBuilds } from 'lanewise';

export const BUILDS = ['scalar', 'simd-x86', 'simd-arm', 'relaxed-x86', 'relaxed-arm'];

/** An array that holds an instance of every supported build while the file's tests run. */
export function useEveryBuild() {
  const instances = [];
  beforeAll(async () => {
    instances.push(...(await Promise.all(supportedBuilds().map((build) => load({ build })))));
  });
  afterAll(() => instances.forEach((lw) => lw.dispose()));
  return instances;
}
