import { availableParallelism } from 'node:os';
import type { Host } from '../hosts.ts';
import { families, label, type Layer } from '../layer.ts';
import { fastest, scores, summaryLine, tableRow, times, verdict } from '../report.ts';
import type { Settings } from '../suite.ts';
import type { ThreadTimes } from './measure.ts';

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
export async function runThreadSuite(
  host: Host,
  all: Layer[],
  threads: number,
  settings: Settings,
) {
  const cores = availableParallelism();
  console.log(LEGEND);
  const nameWidth = Math.max(...all.map((layer) => label(layer).length));
  const line = (name: string, cells: string[]): string => tableRow(name, nameWidth, cells);
  const titles = ['one ', 'threads', 'gain', 'lone', 'peer', 'its time', 'ratio'];
  const results: ThreadTimes[] = [];
  for (const layers of families(all)) {
    console.log(`\n${line(layers[0].op, titles)}`);
    const given = { ...settings, layers, threads, cores };
    const { build, counts } = await host.call('measureThreads', given, (result) => {
      console.log(line(label(result.layer), cellsOf(result)));
      results.push(result);
    });
    console.log(`Build ${build}, ${cores} cores. Threads in use: ${counts.join(', ')}`);
  }
  console.log(`\n${summary(results, threads > cores).join('\n')}`);
  return { cores, threads, results };
}
