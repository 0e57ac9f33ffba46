import { readFileSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { load } from 'lanewise';
import { label, parseLayer, type Layer } from './layer.ts';
import { measure, type Measurement } from './measure.ts';
import { MODE_NAMES } from './modes.ts';
import { BENCHED_OPS, type Lanewise } from './ours.ts';
import { peakRate } from './peak-rate.ts';
import { loadPeers } from './peers/node.ts';
import { summary, table } from './report.ts';
import { warmUpPeer } from './rival.ts';

const USAGE = `npm run bench -- [options]
  --op LIST       some of ${BENCHED_OPS.join()}
  --modes LIST    some of ${MODE_NAMES.join()}
  --filter TEXT   only layers whose label holds TEXT
  --layers FILE   a JSON list of layers (default bench/layers.json)
  --build NAME    a lanewise build (default: the best for this engine)
  --seconds N     time spent on each layer (default 2)
  --json FILE     also write every time to FILE`;

const LEGEND = `Times are microseconds; each ratio is the fastest peer's time, to its left, over ours.
nhwc, nchw: plan.invoke(). run: plan.run(x). call: the one-call form. copy: input and output.`;

function choose<T extends string>(
  option: string,
  list: string | undefined,
  all: readonly T[],
): T[] {
  const names: readonly string[] = list?.split(',') ?? all;
  const unknown = names.find((name) => !all.includes(name as T));
  if (unknown !== undefined) {
    throw new RangeError(`--${option} takes some of ${all.join()}, not "${unknown}"`);
  }
  return all.filter((name) => names.includes(name));
}

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      op: { type: 'string' },
      modes: { type: 'string' },
      filter: { type: 'string', default: '' },
      layers: { type: 'string', default: 'bench/layers.json' },
      build: { type: 'string' },
      seconds: { type: 'string', default: '2' },
      json: { type: 'string' },
      help: { type: 'boolean' },
    },
  });
  if (values.help) {
    console.log(USAGE);
    return;
  }
  const ops = choose('op', values.op, BENCHED_OPS);
  const modes = choose('modes', values.modes, MODE_NAMES);
  const seconds = Number(values.seconds);
  if (!(seconds > 0 && seconds < Infinity)) {
    throw new RangeError(`--seconds takes a positive number, not "${values.seconds}"`);
  }
  const layers = (JSON.parse(readFileSync(values.layers, 'utf8')) as Partial<Layer>[])
    .map(parseLayer)
    .filter((layer) => ops.includes(layer.op) && label(layer).includes(values.filter));
  if (layers.length === 0)
    throw new RangeError(`--op and --filter match nothing in ${values.layers}`);

  const lw = await load({ build: values.build as Lanewise['build'] | undefined });
  const peers = await loadPeers();
  const peak = await peakRate();
  const machine = { cpu: cpus()[0]?.model, node: process.version, build: lw.build, peak };
  console.log(`${machine.cpu}, Node ${machine.node}, build ${lw.build}, one thread`);
  console.log(
    `Register-only loop: ${peak.gmacs.toFixed(1)} GMAC/s, ${peak.relaxedSimd ? 'relaxed ' : ''}SIMD`,
  );
  console.log(LEGEND);

  const everything: Measurement[] = [];
  for (const op of ops) {
    const chosen = layers.filter((layer) => layer.op === op);
    if (chosen.length === 0) continue;
    for (const peer of peers) await warmUpPeer(peer, op);
    const { header, row } = table(chosen, modes);
    console.log(`\n${header}`);
    const results: Measurement[] = [];
    for (const layer of chosen) {
      const result = await measure(layer, { lw, peers, modes, seconds });
      console.log(row(result));
      results.push(result);
    }
    console.log(`\n${summary(op, results, modes, lw.build.startsWith('relaxed'))}`);
    everything.push(...results);
  }
  if (values.json)
    writeFileSync(values.json, JSON.stringify({ machine, results: everything }, null, 2));
  lw.dispose();
}

await main().catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
});
