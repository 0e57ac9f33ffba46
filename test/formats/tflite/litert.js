import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { afterAll, beforeAll, expect } from '@jest/globals';
import { compileTflite } from 'lanewise/tflite';
import { bundle } from '../../../js/scripts/bundles.js';
import { inProject } from '../../../js/scripts/paths.js';
import { assertClose } from '../../support/compare.js';

const { abs, max } = Math;

const portsOf = (ports) => ports.map(({ name, shape }) => `${name} [${shape.length ? shape : 1}]`);

/**
 * Gives a check that every instance has LiteRT's ports for a file, and its results to within
 * `shareFor(run, name)` of each output's largest magnitude. `runsFor(ports)` gives the inputs of each run.
 */
export function useLitert(instances) {
  let worker;
  beforeAll(async () => {
    const outfile = inProject(`build/litert-worker/${process.env.JEST_WORKER_ID}.js`);
    const options = { outfile, platform: 'node', format: 'esm', packages: 'external' };
    await bundle('test/formats/tflite/litert-worker.js', options);
    worker = new Worker(outfile, { execArgv: [] });
  });
  afterAll(() => worker?.terminate());

  return async (file, runsFor, shareFor) => {
    const plans = instances.map((lw) => compileTflite(lw, file));
    const runs = await runsFor(plans[0].inputs);
    worker.postMessage({ file, runs });
    const [{ failure, inputs, outputs, results }] = await once(worker, 'message');
    expect(failure).toBeUndefined();
    for (const [index, plan] of plans.entries()) {
      for (const [run, given] of runs.entries()) {
        plan.run(...given).forEach((actual, output) => {
          const data = results[run][output];
          const largest = data.reduce((most, value) => max(most, abs(value)), 0);
          expect(largest).toBeGreaterThan(0);
          const tolerance = data.slice().fill(shareFor(run, outputs[output].name) * largest);
          const label = `${instances[index].build}, run ${run}, ${outputs[output].name}`;
          assertClose(actual, { shape: actual.shape, data, tolerance }, label);
        });
      }
      // Where values steer, the outputs have shapes only after a run.
      expect([...portsOf(plan.inputs), ...portsOf(plan.outputs)]).toEqual(
        portsOf([...inputs, ...outputs]),
      );
      plan.dispose();
    }
  };
}
