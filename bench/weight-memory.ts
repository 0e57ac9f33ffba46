import { load } from 'lanewise';
import type { Host } from './hosts.ts';
import { label, taps, type Layer } from './layer.ts';
import { MODES } from './modes.ts';
import { compile, type Lanewise } from './ours.ts';
import { PEER_NAMES } from './peers/loaders.ts';
import { makeProblem, tensorElements, type Problem } from './problem.ts';
import { tableRow } from './report.ts';

/** What a plan holds besides its input and output. */
function planBytes(lw: Lanewise, problem: Problem): number {
  const before = lw.bytesInUse;
  const plan = compile(lw, problem, MODES.nhwc);
  const held = lw.bytesInUse - before;
  plan.dispose();
  return held - tensorElements(problem) * Float32Array.BYTES_PER_ELEMENT;
}

/** Prints the WebAssembly memory that each engine keeps for each of these dense convolutions. */
export async function runWeightMemory(host: Host, layers: Layer[], build?: Lanewise['build']) {
  const lw = await load({ build });
  const width = Math.max(...layers.map((layer) => label(layer).length));
  const printRow = (first: string, cells: string[]): void =>
    console.log(tableRow(first, width, cells));

  printRow('KiB', ['filter', 'lanewise', ...PEER_NAMES]);
  const results: { layer: Layer; bytes: Record<string, number> }[] = [];
  for (const layer of layers) {
    const bytes: Record<string, number> = {
      filter: taps(layer) * layer.co * Float32Array.BYTES_PER_ELEMENT,
      lanewise: planBytes(lw, makeProblem(layer)),
    };
    for (const peer of PEER_NAMES) bytes[peer] = await host.call('weightBytes', { peer, layer });
    const cells = Object.values(bytes).map((count) => (count / 1024).toFixed(0));
    printRow(label(layer), cells);
    results.push({ layer, bytes });
  }
  return { results };
}
