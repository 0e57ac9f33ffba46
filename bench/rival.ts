import { parseLayer, type Op } from './layer.ts';
import type { PeerMode } from './modes.ts';
import type { Peer } from './peers/peer.ts';
import { makeProblem, type Answer, type Problem } from './problem.ts';
import { warmUp, type Job } from './timing.ts';

/** A peer entered in one layer's race. */
export interface Rival {
  answer: Answer;
  /** For each mode, the job to time and then the jobs whose times are taken off it. */
  jobs: Record<PeerMode, [Job, ...Job[]]>;
  dispose(): Promise<void>;
}

/** When the overheads are nearly all of a time, the difference is noise and may be negative. */
const LEAST_NET_SHARE = 0.1;
const ENGINE_WARM_UP_MS = 150;

const tinyProblem = (op: Op): Problem =>
  makeProblem(parseLayer({ op, from: 'tiny', h: 2, w: 2, c: 4, co: 4, k: 2, s: 2 }));

export function netTime(
  [whole, ...overheads]: [Job, ...Job[]],
  time: (job: Job) => number,
): number {
  const net = overheads.reduce((rest, overhead) => rest - time(overhead), time(whole));
  return Math.max(net, time(whole) * LEAST_NET_SHARE);
}

/** Gets a peer's JavaScript optimised, which a few runs of a large layer would not. */
export async function warmUpPeer(peer: Peer, op: Op): Promise<void> {
  const session = await peer.prepare(tinyProblem(op))();
  await warmUp(session.resident, ENGINE_WARM_UP_MS);
  await warmUp(session.call, ENGINE_WARM_UP_MS);
  await session.dispose();
}

export async function enterRival(peer: Peer, problem: Problem): Promise<Rival> {
  const setUp = peer.prepare(problem);
  const session = await setUp();
  // The fixed cost drifts, so it is timed in the same race as the layer it is taken from.
  const tiny = await peer.prepare(tinyProblem(problem.layer.op))();
  const copies = peer.copies ? [peer.copies(problem)] : [];
  const first = async (): Promise<void> => {
    const fresh = await setUp();
    await fresh.call();
    await fresh.dispose();
  };
  return {
    answer: { name: peer.name, layout: peer.layout, data: await session.call() },
    jobs: {
      resident: [session.resident, tiny.resident, ...copies],
      call: [session.call],
      first: [first],
    },
    async dispose() {
      await session.dispose();
      await tiny.dispose();
    },
  };
}
