import { gzipSync } from 'node:zlib';
import { STARTUP_LAYER, type Contender, type FirstResult } from './first-result.ts';
import type { Host } from './hosts.ts';
import { label } from './layer.ts';
import { PEER_NAMES } from './peers/loaders.ts';
import { tableRow } from './report.ts';

const CONTENDERS: readonly Contender[] = ['lanewise', ...PEER_NAMES];
const LEAST_RATIO = 3;

async function gzippedSize(urls: string[]): Promise<number> {
  let bytes = 0;
  for (const url of urls) bytes += gzipSync(await (await fetch(url)).arrayBuffer()).length;
  return bytes;
}

async function summarize(name: Contender, runs: FirstResult[]) {
  const times = runs.map((run) => run.milliseconds).sort((a, b) => a - b);
  const gzippedBytes = await gzippedSize(runs[0].urls);
  return { name, best: times[0], median: times[times.length >> 1], gzippedBytes };
}

const line = (name: string, ...cells: string[]): string => tableRow(name, 9, cells, 13);

/** Starts each engine `rounds` times, in turns, and prints the times and download sizes. */
export async function runStartup(host: Host, rounds: number) {
  console.log(
    `From import to the first result of dwconv ${label(STARTUP_LAYER)}, ${rounds} runs\n`,
  );
  const runs = CONTENDERS.map((): FirstResult[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [i, name] of CONTENDERS.entries())
      runs[i].push(await host.call('firstResult', name));
  }
  const results = await Promise.all(CONTENDERS.map((name, i) => summarize(name, runs[i])));

  console.log(line('', 'median ms', 'best ms', 'gzipped KiB'));
  for (const { name, median, best, gzippedBytes } of results) {
    const size = gzippedBytes ? (gzippedBytes / 1024).toFixed(1) : '-';
    console.log(line(name, median.toFixed(1), best.toFixed(1), size));
  }
  const [ours, ...peers] = results.map(({ median }) => median);
  const ratio = Math.min(...peers) / ours;
  const verdict = `${LEAST_RATIO}x ${ratio >= LEAST_RATIO ? 'met' : 'MISSED'}`;
  console.log(`\nThe quickest peer's median over ours: ${ratio.toFixed(2)}x (${verdict})`);
  return { results };
}
