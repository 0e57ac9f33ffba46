import { label, type Layer } from '../layer.ts';
import { loadFrom } from '../library.ts';
import { checkOutputs } from '../models/agreement.ts';
import { readModel, type ModelSource } from '../models/engine.ts';
import { makeInputs } from '../models/inputs.ts';
import { onBehalfOf, raceLoaded } from '../models/measure.ts';
import { ourReader } from '../models/ours.ts';
import { applies, MODES, type Mode, type ModeName } from '../modes.ts';
import { enter } from '../ours.ts';
import type { Platform, Report } from '../platform.ts';
import { assertAgree, makeProblem } from '../problem.ts';
import type { Settings } from '../suite.ts';
import { race } from '../timing.ts';

/** With the URLs of two dist/ folders. */
export interface Builds extends Settings {
  baseline: string;
  dist: string;
}

/** Times are in microseconds. */
export interface Comparison {
  name: string;
  mode: string;
  baseline: number;
  ours: number;
}

/** Checks that both builds agree on each layer, then lets them take turns. */
export async function compareLayers(
  platform: Platform,
  given: Builds & { layers: Layer[]; modes: ModeName[] },
  report: Report<Comparison>,
): Promise<void> {
  const { baseline, dist, build, seconds } = given;
  const instances = await Promise.all(
    [baseline, dist].map((folder) => loadFrom(platform, folder, { build })),
  );
  for (const layer of given.layers) {
    const problem = makeProblem(layer);
    const modes = given.modes.filter((mode) => applies(MODES[mode], layer));
    for (const mode of modes) {
      const { layout, isHalf }: Mode = MODES[mode];
      const entries = instances.map((lw) => enter(lw, problem, MODES[mode]));
      const [theirs, ours] = entries.map(({ result }) => ({
        layout,
        data: result(),
        isRoundedToHalf: isHalf,
      }));
      assertAgree(problem, { ...ours, name: 'this build' }, { ...theirs, name: 'the baseline' });
      const jobs = entries.map(({ job }) => job);
      const [before, now] = jobs.map(await race(jobs, seconds / modes.length));
      for (const entry of entries) entry.dispose();
      await report({ name: `${layer.op} ${label(layer)}`, mode, baseline: before, ours: now });
    }
  }
}

/** The same for a model, with typed arrays in and out. */
export async function compareModel(platform: Platform, given: Builds & { source: ModelSource }) {
  const { source, build, seconds } = given;
  const file = await readModel(platform, source);
  const open = async (dist: string) =>
    (await ourReader(dist, source.format))(await loadFrom(platform, dist, { build }), file);
  const theirs = await onBehalfOf('the baseline', () => open(given.baseline));
  const ours = await onBehalfOf('this build', () => open(given.dist));
  const inputs = makeInputs(ours.inputs, source.feeds, await platform.read(source.photoUrl));
  checkOutputs(await ours.run(inputs), await theirs.run(inputs));
  const [before, now] = await raceLoaded([theirs, ours], inputs, seconds);
  return { baseline: before * 1000, ours: now * 1000 };
}
