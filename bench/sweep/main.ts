// Races the peers on shapes drawn from a seed, and lists the worst ratios.
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { load } from 'lanewise';
import { OPS, label } from '../layer.ts';
import { measure, type Measurement } from '../measure.ts';
import { HAS_HALVES, MODE_NAMES, type ModeName } from '../modes.ts';
import { loadPeers } from '../peers/loaders.ts';
import { NODE_PEERS } from '../peers/node.ts';
import { geometricMean, ratio, scores, summaryLine, times } from '../report.ts';
import { warmUpPeer } from '../rival.ts';
import { drawLayer } from './draw.ts';
import { NETWORK_OPERATORS, raceNetworkOperator } from './network.ts';
import { Random } from './random.ts';

const FLOOR = 0.9;
const COPYING_MEAN = 2;

function drawModes(random: Random): ModeName[] {
  const copying = random.pick<ModeName[]>([
    ['run', 'call-nchw'],
    ['call', 'run-nchw'],
  ]);
  const half = random.pick(MODE_NAMES.filter((name) => name.startsWith('half')));
  return ['nhwc', 'nchw', ...copying, ...(HAS_HALVES ? [half] : [])];
}

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: String(Date.now() % 1e6) },
    count: { type: 'string', default: '100' },
    json: { type: 'string' },
  },
});
const [seed, count] = [Number(values.seed), Number(values.count)];
if (!Number.isInteger(seed) || !(count > 0))
  throw new RangeError('--seed and --count take integers');

const lw = await load();
const peers = await loadPeers(NODE_PEERS);
for (const peer of peers) for (const op of OPS) await warmUpPeer(peer, op);
console.log(`Seed ${seed}, Node ${process.version}, build ${lw.build}`);
if (!HAS_HALVES) console.log('Half floats are left out: this Node has no Float16Array.');

const random = new Random(seed);
const results: Measurement[] = [];
const findings: { value: number; line: string }[] = [];
while (results.length < count) {
  const layer = drawLayer(random, OPS[results.length % OPS.length]);
  const modes = drawModes(random);
  const result = await measure(layer, { lw, peers, modes, seconds: 0 });
  results.push(result);
  if (values.json) writeFileSync(values.json, JSON.stringify({ seed, results }, null, 2));
  const name = `${layer.op} ${label(layer)}`;
  const ratios = modes.map((mode) => ({ mode, value: ratio(result, mode) ?? NaN }));
  console.log(name.padEnd(56), ...ratios.map(({ mode, value }) => `${mode} ${times(value)}`));
  for (const { mode, value } of ratios) findings.push({ value, line: `${mode} ${name}` });
}

const network = [];
for (let round = 0; round < Math.max(count / 25, 1); round++) {
  for (const name of Object.keys(NETWORK_OPERATORS)) {
    const { label, value } = await raceNetworkOperator(lw, name, random);
    console.log(label.padEnd(56), `run ${times(value)}`);
    network.push({ value, line: `run ${label}` });
  }
}
findings.push(...network);

console.log("\nThe fastest peer's time over ours");
for (const mode of MODE_NAMES) {
  const list = scores(results, (result) => ratio(result, mode));
  const mean = /^(run|call)/.test(mode) ? COPYING_MEAN : undefined;
  for (const line of summaryLine(mode, list, { mean, worst: FLOOR })) console.log(line);
}
console.log(
  `  Operators of whole networks, run, against LiteRT.js: mean ${times(geometricMean(network))}`,
);
const slow = findings.filter(({ value }) => value < FLOOR).sort((a, b) => a.value - b.value);
console.log(`\n${slow.length} of ${findings.length} are below ${FLOOR}x`);
for (const { value, line } of slow) console.log(`  ${times(value)} ${line}`);
