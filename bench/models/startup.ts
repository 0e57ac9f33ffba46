import type { Host } from '../hosts.ts';
import type { ModelStart } from './first-result.ts';
import { line, meanAndWorst, nameOf } from './report.ts';

const MIB = 2 ** 20;
const WIDTH = 17;

const COLUMNS: { key: keyof ModelStart; title: string; unit: number; goal: number }[] = [
  { key: 'fromFile', title: 'from file ms', unit: 1, goal: 2 },
  { key: 'fromImport', title: 'from import ms', unit: 1, goal: 2 },
  { key: 'wasmBytes', title: 'wasm MiB', unit: MIB, goal: 1 },
  { key: 'processBytes', title: 'process MiB', unit: MIB, goal: 1 },
];

const median = (runs: ModelStart[], key: keyof ModelStart): number =>
  runs.map((run) => run[key]).sort((a, b) => a - b)[runs.length >> 1];

/** Starts both engines on each model `rounds` times, in turns, and prints time and memory. */
export async function runModelStartup(host: Host, paths: string[], rounds: number) {
  console.log(`To the first result, each cell as lanewise / LiteRT, medians of ${rounds} runs\n`);
  console.log(
    line(
      '',
      COLUMNS.map(({ title }) => title),
      WIDTH,
    ),
  );
  const results: { name: string; lanewise: ModelStart[]; litert: ModelStart[] }[] = [];
  for (const path of paths) {
    const [lanewise, litert]: ModelStart[][] = [[], []];
    for (let round = 0; round < rounds; round++) {
      lanewise.push(await host.modelStart('lanewise', path));
      litert.push(await host.modelStart('litert', path));
    }
    results.push({ name: nameOf(path), lanewise, litert });
    const cells = COLUMNS.map(({ key, unit }) =>
      median(litert, key)
        ? [lanewise, litert].map((runs) => (median(runs, key) / unit).toFixed(1)).join(' / ')
        : '-',
    );
    console.log(line(nameOf(path), cells, WIDTH));
  }
  console.log("\nLiteRT's figure over ours");
  for (const { key, title, goal } of COLUMNS) {
    const ratios = results.map(
      ({ lanewise, litert }) => median(litert, key) / median(lanewise, key),
    );
    if (ratios[0]) console.log(`  ${title.padEnd(WIDTH)}${meanAndWorst(ratios, { worst: goal })}`);
  }
  return results;
}
