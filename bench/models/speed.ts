import { load, type Lanewise, type Plan } from 'lanewise';
import { times } from '../report.ts';
import type { Print } from '../suite.ts';
import { race, warmUp } from '../timing.ts';
import { assertOutputsAgree, noiseFor } from './data.ts';
import type { Platform } from './engine.ts';
import { litertModel } from './litert.ts';
import { ourModel } from './ours.ts';
import { line, meanAndWorst, nameOf } from './report.ts';

/** What to run, as plain data that can be sent to a page. */
export interface ModelSuite {
  paths: string[];
  seconds: number;
  threads: number;
  profile: boolean;
  build?: Lanewise['build'];
}

// A model has many kernels, and the engine optimises each only after it has run for a while.
const WARM_UP_MS = 250;
const PROFILES = 20;

/** Each step's best time. */
function profileLines(plan: Plan): string {
  const runs = Array.from({ length: PROFILES }, () => plan.profile());
  const lines = runs[0].map(({ name, shape }, step) => {
    const best = Math.min(...runs.map((run) => run[step].milliseconds));
    return `  ${best.toFixed(3).padStart(8)} ms  ${shape.join('x').padEnd(16)} ${name}`;
  });
  return lines.join('\n');
}

/** Checks each model's results against LiteRT's, then races the two. */
export async function raceModels(suite: ModelSuite, platform: Platform, print: Print) {
  const { paths, seconds, build } = suite;
  await platform.loadLitert();
  const instances = [await load({ build })];
  if (suite.threads > 1) instances.push(await load({ build, threads: suite.threads }));
  const threads = instances.at(1)?.threads;
  await print(`Build ${instances[0].build}. Milliseconds per run, with typed arrays in and out.\n`);
  const threadTitles = threads ? [`${threads} threads`, 'over one'] : [];
  await print(line('one thread', ['litert', 'lanewise', 'ratio', ...threadTitles]));

  const results = [];
  for (const path of paths) {
    const [name, file] = [nameOf(path), await platform.read(path)];
    const theirs = await litertModel(file);
    const ours = instances.map((lw) => ourModel(lw, file));
    const inputs = noiseFor(theirs);
    const expected = await theirs.run(inputs);
    for (const model of ours) assertOutputsAgree(name, await model.run(inputs), expected);

    const jobs = [theirs, ...ours].map((model) => () => model.run(inputs));
    for (const job of jobs) await warmUp(job, Math.min(WARM_UP_MS, seconds * 1000));
    const time = await race(jobs, seconds);
    const [litert, one, many] = jobs.map((job) => time(job) / 1000);
    results.push({ name, litert, lanewise: one, threaded: many });
    const threadCells = threads ? [many.toFixed(2), times(one / many)] : [];
    await print(
      line(name, [litert.toFixed(2), one.toFixed(2), times(litert / one), ...threadCells]),
    );
    if (suite.profile) await print(profileLines(ours[ours.length - 1].plan));
    for (const model of [theirs, ...ours]) model.dispose();
  }
  const ratios = results.map(({ litert, lanewise }) => litert / lanewise);
  await print(`\nLiteRT's time over ours: ${meanAndWorst(ratios, { mean: 1.7, worst: 1.4 })}`);
  if (threads) {
    const gains = results.map(({ lanewise, threaded }) => lanewise / threaded);
    await print(`One thread's time over ${threads}: ${meanAndWorst(gains, { mean: 1.5 })}`);
  }
  for (const lw of instances) lw.dispose();
  return results;
}
