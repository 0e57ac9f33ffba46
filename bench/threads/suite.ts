import { load } from 'lanewise';
import { OPS, label } from '../layer.ts';
import { loadPeers, type PeerLoaders } from '../peers/loaders.ts';
import { fastest, scores, summaryLine, tableRow, times, verdict } from '../report.ts';
import { warmUpPeer } from '../rival.ts';
import type { Print, Suite } from '../suite.ts';
import { measureThreads, type ThreadTimes } from './measure.ts';

export interface ThreadSuite extends Omit<Suite, 'modes'> {
  threads: number;
  cores: number;
}

const LEAST_MEAN_GAIN = 1.7;
/** At most 5% slower. */
const LEAST_GAIN = 0.952;
const MOST_CROWDED_SLOWDOWN = 1.3;

const LEGEND = `Times are microseconds of plan.invoke(), in nhwc. gain: one thread's time over that with threads.
lone: the gain of a run that has to wake the workers. ratio: the fastest peer's time over ours.
* marks a compute-bound job: 1 ms or more, and at least three times a copy of its input and output.`;

const isComputeBound = ({ one, copy }: ThreadTimes): boolean => one >= Math.max(1000, 3 * copy);

type Figure = (result: ThreadTimes) => number;
const gain: Figure = ({ one, many }) => one / many;
const loneGain: Figure = ({ loneOne, loneMany }) => loneOne / loneMany;
const ratio: Figure = ({ peers, many }) => fastest(peers)[1] / many;

function cellsOf(result: ThreadTimes): string[] {
  const [peer, time] = fastest(result.peers);
  return [
    result.one.toFixed(1) + (isComputeBound(result) ? '*' : ' '),
    result.many.toFixed(1),
    times(gain(result)),
    times(loneGain(result)),
    peer,
    time.toFixed(1),
    times(ratio(result)),
  ];
}

function summary(results: ThreadTimes[], isCrowded: boolean): string[] {
  const groups = [
    ['Compute-bound', results.filter(isComputeBound), LEAST_MEAN_GAIN],
    ['Small or memory-bound', results.filter((result) => !isComputeBound(result)), undefined],
  ] as const;
  const lines = groups.flatMap(([name, members, mean]) => [
    `${name} jobs (${members.length})`,
    ...summaryLine(
      'gain',
      scores(members, gain),
      isCrowded ? undefined : { mean, worst: LEAST_GAIN },
    ),
    ...summaryLine('lone', scores(members, loneGain)),
    ...summaryLine('ratio', scores(members, ratio)),
  ]);
  if (!isCrowded) return lines;
  const slowdown = 1 / scores(results, gain)[0].value;
  const judged = verdict(MOST_CROWDED_SLOWDOWN, slowdown <= MOST_CROWDED_SLOWDOWN);
  return [
    ...lines,
    `More threads than cores: at most ${times(slowdown)} one thread's time ${judged}`,
  ];
}

/** Times every layer on one thread and on many, beside the peers with their threads on. */
export async function runThreadSuite(suite: ThreadSuite, loaders: PeerLoaders, print: Print) {
  const { cpu, engine, layers, seconds, build, threads, cores } = suite;
  const instances = [await load({ build }), await load({ build, threads })];
  const lw = instances[1];
  if (lw.threads !== threads) throw new Error(`lanewise got ${lw.threads} threads, not ${threads}`);
  // LiteRT.js starts no more workers than there are cores, and would wait for the rest for ever.
  const peers = await loadPeers(loaders, Math.min(threads, cores));
  const counts = [{ name: 'lanewise', threads }, ...peers].map((it) => `${it.name} ${it.threads}`);
  await print(`${cpu}, ${cores} cores, ${engine}, build ${lw.build}`);
  await print(`Threads in use: ${counts.join(', ')}\n${LEGEND}`);

  const nameWidth = Math.max(...layers.map((layer) => label(layer).length));
  const line = (name: string, cells: string[]): string => tableRow(name, nameWidth, cells);
  const results: ThreadTimes[] = [];
  for (const op of OPS) {
    const chosen = layers.filter((layer) => layer.op === op);
    if (chosen.length === 0) continue;
    for (const peer of peers) await warmUpPeer(peer, op);
    await print(`\n${line(op, ['one ', 'threads', 'gain', 'lone', 'peer', 'its time', 'ratio'])}`);
    for (const layer of chosen) {
      const result = await measureThreads(layer, instances, peers, seconds);
      await print(line(label(layer), cellsOf(result)));
      results.push(result);
    }
  }
  await print(`\n${summary(results, threads > cores).join('\n')}`);
  for (const instance of instances) instance.dispose();
  return { machine: { cpu, cores, engine, build: lw.build }, threads, results };
}
