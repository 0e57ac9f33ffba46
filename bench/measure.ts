import { load } from 'lanewise';
import { copyJob } from './copy.ts';
import { taps, type Layer } from './layer.ts';
import { applies, MODES, peerMode, type Mode, type ModeName, type PeerMode } from './modes.ts';
import { compile, enter, type Lanewise } from './ours.ts';
import { loadPeers, type PeerLoaders } from './peers/loaders.ts';
import type { Peer } from './peers/peer.ts';
import type { Platform, Report } from './platform.ts';
import { assertAgree, elementCount, inNhwc, makeProblem, tensorElements } from './problem.ts';
import { enterRival, netTime, warmUpPeer, type Rival } from './rival.ts';
import type { Settings } from './suite.ts';
import { race } from './timing.ts';

/** Times are in microseconds. */
export interface Measurement {
  layer: Layer;
  /** Multiply-adds of direct convolution, or cells read by pooling. */
  operations: number;
  /** The time to copy the input and the output. */
  copy: number;
  ours: Partial<Record<ModeName, number>>;
  /** Each peer's time, by its name. */
  peers: Partial<Record<PeerMode, Record<string, number>>>;
  /** For `conv`: the time to make a plan. */
  plan?: number;
}

interface Heat {
  lw: Lanewise;
  peers: Peer[];
  modes: ModeName[];
  seconds: number;
}

/** Checks lanewise's results against every peer's, then times them all in one race. */
async function measure(layer: Layer, heat: Heat): Promise<Measurement> {
  const { lw, peers, seconds } = heat;
  const problem = makeProblem(layer);
  const modes = heat.modes.filter((name) => applies(MODES[name], layer));
  const entries = modes.map((name) => ({ name, ...enter(lw, problem, MODES[name]) }));
  const rivals: Rival[] = [];
  for (const peer of peers) if (peer.supports(layer)) rivals.push(await enterRival(peer, problem));

  const answers = rivals.map(({ answer }) => inNhwc(problem, answer));
  for (const { name, result } of entries) {
    const { layout, isHalf }: Mode = MODES[name];
    const answer = { name: `lanewise (${name})`, layout, data: result(), isRoundedToHalf: isHalf };
    const ours = inNhwc(problem, answer);
    for (const theirs of answers) assertAgree(problem, ours, theirs);
  }

  const peerModes = new Set(modes.map((name) => peerMode(MODES[name], layer)));
  const timesSetUp = peerModes.has('first');
  // A peer may pack its weights in its first run, so its set-up is `first` less `call`.
  if (timesSetUp) peerModes.add('call');
  const makePlan = (): void => compile(lw, problem, MODES.nhwc).dispose();
  const copy = copyJob(tensorElements(problem));
  const time = await race(
    [
      ...entries.map(({ job }) => job),
      ...rivals.flatMap(({ jobs }) => [...peerModes].flatMap((mode) => jobs[mode])),
      ...(timesSetUp ? [makePlan] : []),
      copy,
    ],
    seconds,
  );
  for (const entry of entries) entry.dispose();
  for (const rival of rivals) await rival.dispose();

  const peerTimes = (mode: PeerMode): Record<string, number> =>
    Object.fromEntries(rivals.map(({ answer, jobs }) => [answer.name, netTime(jobs[mode], time)]));
  return {
    layer,
    operations: elementCount(problem.outputShape) * taps(layer),
    copy: time(copy),
    ours: Object.fromEntries(entries.map(({ name, job }) => [name, time(job)])),
    peers: Object.fromEntries([...peerModes].map((mode) => [mode, peerTimes(mode)])),
    ...(timesSetUp && { plan: time(makePlan) }),
  };
}

/** Only TensorFlow.js also runs on an engine without SIMD. */
async function loadScalarPeer(loaders: PeerLoaders): Promise<Peer[]> {
  (await import('./peers/tfjs.ts')).turnOffSimd();
  return [await loaders.tfjs()];
}

/** Races layers of one operator. Gives those that no peer runs. */
export async function measureFamily(
  platform: Platform,
  { races, seconds, build }: Settings & { races: { layer: Layer; modes: ModeName[] }[] },
  report: Report<Measurement>,
): Promise<Layer[]> {
  const lw = await load({ build });
  const peers = await (lw.build === 'scalar' ? loadScalarPeer : loadPeers)(platform.peers);
  for (const peer of peers) await warmUpPeer(peer, races[0].layer.op);
  const leftOut: Layer[] = [];
  for (const { layer, modes } of races) {
    if (!peers.some((peer) => peer.supports(layer))) leftOut.push(layer);
    else await report(await measure(layer, { lw, peers, modes, seconds }));
  }
  return leftOut;
}
