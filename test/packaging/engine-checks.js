// Bundled, and run in an engine other than Node.
import { load, supportedBuilds } from 'lanewise';
import entries from '../conformance/cases/cases.json';
import { checkJob, checkProperties } from '../conformance/check.js';
import { operators } from '../conformance/cases/operators/index.js';
import { parseCases } from '../conformance/cases/parse-cases.js';

const PROPERTY_RUNS = 200;

/**
 * Checks every build that the engine supports, and gives what was checked. `bytesOf` reads a
 * build's file, and `optionsOf` gives what `load` needs for it in this engine.
 */
export async function checkEngine(allBuilds, bytesOf, optionsOf) {
  const valid = [];
  for (const build of allBuilds) if (WebAssembly.validate(await bytesOf(build))) valid.push(build);
  const instances = await Promise.all(supportedBuilds().map((build) => load(optionsOf(build))));
  const cases = parseCases(entries);
  const passed = [];
  for (const operator of operators) {
    for (const { name, job, expected } of cases.filter(({ job }) => job.op === operator.op)) {
      checkJob(instances, job, expected);
      passed.push(name);
    }
    checkProperties(instances, operator, PROPERTY_RUNS);
  }
  return { valid, loaded: instances.map((lw) => lw.build), passed };
}
