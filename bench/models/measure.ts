import type { Plan, Step } from 'lanewise';
import { messageOf } from '../calls.ts';
import { loadFrom } from '../library.ts';
import type { Platform } from '../platform.ts';
import type { Settings } from '../suite.ts';
import { race, warmUp } from '../timing.ts';
import { checkOutputs } from './agreement.ts';
import { withSizesClosed } from './close-sizes.ts';
import { PEER_OF, peerEngine, readModel } from './engine.ts';
import type { Input, LoadedModel, ModelFile, ModelSource } from './engine.ts';
import { makeInputs } from './inputs.ts';
import { ourReader, type OurModel } from './ours.ts';

export interface ModelRace extends Settings {
  source: ModelSource;
  /** The URL of our dist/ folder. */
  dist: string;
  threads?: number;
  profile?: boolean;
}

// A model has many kernels, and the engine optimises each only after it has run for a while.
const WARM_UP_MS = 250;
const LEAST_PROFILES = 3;
const PROFILE_MS = 500;

/** Says in an error whose it is. */
export async function onBehalfOf<T>(engine: string, action: () => T | Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    throw new Error(`${engine}: ${messageOf(error)}`, { cause: error });
  }
}

/** Each model's milliseconds for a run. */
export async function raceLoaded(models: LoadedModel[], inputs: Input[], seconds: number) {
  const jobs = models.map((model) => () => model.run(inputs));
  for (const job of jobs) await warmUp(job, Math.min(WARM_UP_MS, seconds * 1000));
  const time = await race(jobs, seconds);
  return jobs.map((job) => time(job) / 1000);
}

/** Each step's best time. */
function profileOf(plan: Plan): Step[] {
  const best = plan.profile();
  const end = performance.now() + PROFILE_MS;
  for (let runs = 1; runs < LEAST_PROFILES || performance.now() < end; runs++) {
    for (const [index, { milliseconds }] of plan.profile().entries()) {
      best[index].milliseconds = Math.min(best[index].milliseconds, milliseconds);
    }
  }
  return best;
}

/** Opens the model on one thread of ours, and maybe on more. */
async function openOurs(platform: Platform, given: ModelRace, file: ModelFile) {
  const { source, dist, build, threads = 1 } = given;
  const open = await ourReader(dist, source.format);
  const models: (OurModel & { build: string })[] = [];
  for (const count of new Set([1, threads])) {
    const lw = await loadFrom(platform, dist, { build, threads: count });
    if (lw.threads !== count) throw new Error(`it got ${lw.threads} threads, not ${count}`);
    models.push({ ...open(lw, file), build: lw.build });
  }
  return models;
}

async function openAndCheck(platform: Platform, given: ModelRace) {
  const { format, feeds, photoUrl } = given.source;
  const file = await readModel(platform, given.source);
  const ours = await onBehalfOf('this build', () => openOurs(platform, given, file));
  const inputs = makeInputs(ours[0].inputs, feeds, await platform.read(photoUrl));
  const { theirs, expected } = await onBehalfOf(PEER_OF[format], async () => {
    const model = await (await peerEngine(platform, format))(withSizesClosed(file, format));
    return { theirs: model, expected: await model.run(inputs) };
  });
  let difference = 0;
  for (const model of ours) {
    const outputs = await onBehalfOf('this build', () => model.run(inputs));
    difference = Math.max(difference, checkOutputs(outputs, expected));
  }
  return { theirs, ours, inputs, difference };
}

/** Compares our results with the peer's, and gives the model's inputs. */
export const checkModel = async (platform: Platform, given: ModelRace) =>
  (await openAndCheck(platform, given)).ours[0].inputs;

/** Compares our results with the peer's, then races the two. Times are in milliseconds. */
export async function raceModel(platform: Platform, given: ModelRace) {
  const { theirs, ours, inputs, difference } = await openAndCheck(platform, given);
  const [peer, one, many = one] = await raceLoaded([theirs, ...ours], inputs, given.seconds);
  const steps = given.profile ? profileOf(ours[ours.length - 1].plan) : undefined;
  return { build: ours[0].build, difference, peer, one, many, steps };
}
