import { load } from 'lanewise';
import { copyJob } from '../copy.ts';
import type { Layer } from '../layer.ts';
import { MODES } from '../modes.ts';
import { enter, type Lanewise } from '../ours.ts';
import { loadPeers } from '../peers/loaders.ts';
import type { Peer } from '../peers/peer.ts';
import type { Platform, Report } from '../platform.ts';
import { assertAgree, makeProblem, tensorElements } from '../problem.ts';
import { enterRival, netTime, warmUpPeer } from '../rival.ts';
import type { Settings } from '../suite.ts';
import { race, type Job } from '../timing.ts';

/** Times are in microseconds, with the data resident. */
export interface ThreadTimes {
  layer: Layer;
  one: number;
  many: number;
  /** The same two for a lone run, before which the workers have fallen asleep. */
  loneOne: number;
  loneMany: number;
  /** The time for one thread to copy the input and the output. */
  copy: number;
  peers: Record<string, number>;
}

/** The peers' workers spin long after a job, and would take a core from the next engine's. */
const SETTLE_MS = 100;
const PASSES = 2;
const IDLE_MS = 1;
const LEAST_LONE_RUNS = 8;

const settle = (): Promise<void> => new Promise((resume) => setTimeout(resume, SETTLE_MS));

/** Each job's mean over the middle half of its runs: a browser's clock is too coarse for a median. */
function loneTimes(jobs: Job[], seconds: number): number[] {
  const samples = jobs.map((): number[] => []);
  const end = performance.now() + seconds * 1000;
  while (samples[0].length < LEAST_LONE_RUNS || performance.now() < end) {
    for (const [i, job] of jobs.entries()) {
      let start = performance.now();
      for (const until = start + IDLE_MS; start < until;) start = performance.now();
      job();
      samples[i].push((performance.now() - start) * 1000);
    }
  }
  return samples.map((times) => {
    const quarter = times.length >> 2;
    const middle = times.sort((a, b) => a - b).slice(quarter, -quarter);
    return middle.reduce((sum, time) => sum + time) / middle.length;
  });
}

/** Checks the results, then races each engine by itself. `instances` have one thread and many. */
async function measureLayer(
  layer: Layer,
  instances: Lanewise[],
  peers: Peer[],
  seconds: number,
): Promise<ThreadTimes> {
  const problem = makeProblem(layer);
  const entries = instances.map((lw) => enter(lw, problem, MODES.nhwc));
  const rivals = [];
  for (const peer of peers) if (peer.supports(layer)) rivals.push(await enterRival(peer, problem));
  const answer = { name: 'lanewise', layout: MODES.nhwc.layout, data: entries[1].result() };
  for (const rival of rivals) assertAgree(problem, answer, rival.answer);

  const ours = entries.map(({ job }) => job);
  const copy = copyJob(tensorElements(problem));
  const heats = [[...ours, copy], ...rivals.map(({ jobs }) => jobs.resident)];
  const share = seconds / (PASSES * heats.length + 1);
  const best = new Map<Job, number>();
  const time = (job: Job): number => best.get(job) ?? Infinity;
  for (let pass = 0; pass < PASSES; pass++) {
    for (const jobs of heats) {
      await settle();
      const timeInHeat = await race(jobs, share);
      for (const job of jobs) best.set(job, Math.min(time(job), timeInHeat(job)));
    }
  }
  await settle();
  const [loneOne, loneMany] = loneTimes(ours, share);
  for (const entrant of [...entries, ...rivals]) await entrant.dispose();

  const [one, many] = ours.map(time);
  const theirs = rivals.map(
    ({ answer, jobs }) => [answer.name, netTime(jobs.resident, time)] as const,
  );
  return {
    layer,
    one,
    many,
    loneOne,
    loneMany,
    copy: time(copy),
    peers: Object.fromEntries(theirs),
  };
}

/** Times layers of one operator. Gives the build, and the threads that each engine got. */
export async function measureThreads(
  platform: Platform,
  given: Settings & { layers: Layer[]; threads: number; cores: number },
  report: Report<ThreadTimes>,
) {
  const { layers, seconds, build, threads, cores } = given;
  const instances = [await load({ build }), await load({ build, threads })];
  const lw = instances[1];
  if (lw.threads !== threads) throw new Error(`lanewise got ${lw.threads} threads, not ${threads}`);
  // LiteRT.js starts no more workers than there are cores, and would wait for the rest for ever.
  const peers = await loadPeers(platform.peers, Math.min(threads, cores));
  for (const peer of peers) await warmUpPeer(peer, layers[0].op);
  for (const layer of layers) await report(await measureLayer(layer, instances, peers, seconds));
  const counts = [{ name: 'lanewise', threads }, ...peers].map((it) => `${it.name} ${it.threads}`);
  return { build: lw.build, counts };
}
