// Races the peers on shapes drawn from a seed, and lists the worst ratios.
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { inProject } from '../../js/scripts/paths.js';
import { nodeHost } from '../hosts.ts';
import { OPS, label } from '../layer.ts';
import type { Measurement } from '../measure.ts';
import { HAS_HALVES, MODE_NAMES, type ModeName } from '../modes.ts';
import { geometricMean, ratio, scores, summaryLine, times } from '../report.ts';
import { drawLayers, parseSweep } from './draw.ts';
import { drawModel, NETWORK_OPERATORS } from './network.ts';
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
const { seed, count } = parseSweep(values.seed, values.count);

const host = await nodeHost();
const { build } = await host.call('describeBuild', {});
console.log(`Seed ${seed}, ${host.machine}, build ${build}`);
if (!HAS_HALVES) console.log('Half floats are left out: this Node has no Float16Array.');

const random = new Random(~seed);
const results: Measurement[] = [];
const findings: { value: number; line: string }[] = [];
function record(result: Measurement): void {
  results.push(result);
  if (values.json) writeFileSync(values.json, JSON.stringify({ seed, results }, null, 2));
  const name = `${result.layer.op} ${label(result.layer)}`;
  const modes = Object.keys(result.ours) as ModeName[];
  const ratios = modes.map((mode) => ({ mode, value: ratio(result, mode) ?? NaN }));
  console.log(name.padEnd(56), ...ratios.map(({ mode, value }) => `${mode} ${times(value)}`));
  for (const { mode, value } of ratios) findings.push({ value, line: `${mode} ${name}` });
}

const drawn = drawLayers({ seed, count }).map((layer) => ({ layer, modes: drawModes(random) }));
for (const op of OPS) {
  const races = drawn.filter(({ layer }) => layer.op === op);
  if (races.length > 0) await host.call('measureFamily', { races, seconds: 0 }, record);
}

const operators = Object.keys(NETWORK_OPERATORS);
const rounds = Array.from({ length: Math.ceil(count / 25) }, () =>
  operators.map((name) => drawModel(name, random)),
);
const dist = host.locate(inProject('dist'));
const network = [];
for (const index of operators.keys()) {
  const models = rounds.map((round) => round[index]);
  for (const { label, value } of await host.call('raceOperator', { dist, models })) {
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
