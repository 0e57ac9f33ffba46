import { copyJob } from './copy.ts';
import { taps, type Layer } from './layer.ts';
import { applies, MODES, peerMode, type Mode, type ModeName, type PeerMode } from './modes.ts';
import { compile, enter, type Lanewise } from './ours.ts';
import type { Peer } from './peers/peer.ts';
import { assertAgree, elementCount, inNhwc, makeProblem, tensorElements } from './problem.ts';
import { enterRival, netTime, type Rival } from './rival.ts';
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

export interface Setting {
  lw: Lanewise;
  peers: Peer[];
  modes: ModeName[];
  seconds: number;
}

/** Checks lanewise's results against every peer's, then times them all in one race. */
export async function measure(layer: Layer, setting: Setting): Promise<Measurement> {
  const { lw, peers, seconds } = setting;
  const problem = makeProblem(layer);
  const modes = setting.modes.filter((name) => applies(MODES[name], layer));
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
