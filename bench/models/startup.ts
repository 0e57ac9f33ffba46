import type { Host } from '../hosts.ts';
import { printRatios } from '../report.ts';
import type { Target } from '../targets.ts';
import type { ModelStart } from './first-result.ts';
import { measureEach, printRow, type Model } from './list.ts';

const MIB = 2 ** 20;
const WIDTH = 17;

const COLUMNS: { key: keyof ModelStart; title: string; unit: number; target?: Target }[] = [
  { key: 'fromFile', title: 'from file ms', unit: 1 },
  { key: 'fromImport', title: 'from import ms', unit: 1, target: { mean: 3, worst: 1.5 } },
  { key: 'wasmBytes', title: 'wasm MiB', unit: MIB, target: { mean: 1.5, worst: 0.8 } },
  { key: 'processBytes', title: 'process MiB', unit: MIB },
];

const median = (runs: ModelStart[], key: keyof ModelStart): number =>
  runs.map((run) => run[key]).sort((a, b) => a - b)[runs.length >> 1];

/** Starts both engines on each model `rounds` times, in turns, and prints time and memory. */
export async function runModelStartup(host: Host, models: Model[], dist: string, rounds: number) {
  console.log(`To the first result, each cell as lanewise / the peer, medians of ${rounds} runs\n`);
  const titles = COLUMNS.map(({ title }) => title);
  printRow('', titles, WIDTH);
  const results = await measureEach(models, async ({ name, source }) => {
    const ports = await host.call('checkModel', { source, dist, seconds: 0 });
    const [lanewise, peer]: ModelStart[][] = [[], []];
    for (let round = 0; round < rounds; round++) {
      lanewise.push(await host.call('modelStart', { source, ports, dist }));
      peer.push(await host.call('modelStart', { source, ports }));
    }
    const cells = COLUMNS.map(({ key, unit }) =>
      median(peer, key)
        ? [lanewise, peer].map((runs) => (median(runs, key) / unit).toFixed(1)).join(' / ')
        : '-',
    );
    printRow(name, cells, WIDTH);
    return { lanewise, peer };
  });
  console.log("\nThe peer's figure over ours");
  for (const { key, title, target } of COLUMNS) {
    const known = results.filter(({ lanewise }) => median(lanewise, key));
    printRatios(title, known, (it) => median(it.peer, key) / median(it.lanewise, key), target);
  }
  return { results };
}
