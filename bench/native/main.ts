import { execFileSync } from 'node:child_process';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { fitsWinograd, label, type Layer, type Op } from '../layer.ts';
import { readLayers } from '../layer-file.ts';
import { scores, summaryLine, tableRow, times } from '../report.ts';
import { drawLayers, parseSweep } from '../sweep/draw.ts';
import type { Target } from '../targets.ts';

/** In the order of `operation` in test/native/job.h. */
const OPS: readonly Op[] = ['dwconv', 'conv', 'maxpool', 'avgpool'];

/** Ours: NHWC float32, NCHW float32, and NHWC halves. The peers always run float32. */
const VARIANTS = ['nhwc', 'nchw', 'half'];

const TARGETS: Record<string, Target> = {
  dwconv: { mean: 1.3, worst: 0.9 },
  maxpool: { mean: 1.3, worst: 0.9 },
  avgpool: { worst: 0.9 },
  winograd: { mean: 2, worst: 1.1 },
  conv: { mean: 1, worst: 0.8 },
};

/** Each library's microseconds in its best layout. */
function race(layer: Layer, seconds: number): Record<string, number> {
  const { op, n, h, w, c, co, k, kh, s, d, groups, padding } = layer;
  const sizes = [OPS.indexOf(op), n, h, w, c, co, k, kh, s, d, groups, Number(padding === 'same')];
  const printed = execFileSync(
    'build/race/bench/native/race',
    [...sizes, Math.ceil(seconds * 1000)].map(String),
    { encoding: 'utf8', env: { ...process.env, OMP_NUM_THREADS: '1' } },
  );
  const entrants = JSON.parse(printed) as [string, number][];
  return Object.fromEntries(entrants.sort((a, b) => b[1] - a[1]));
}

const { values } = parseArgs({
  options: {
    filter: { type: 'string', default: '' },
    layers: { type: 'string', default: 'bench/layers.json' },
    seed: { type: 'string' },
    count: { type: 'string', default: '100' },
    seconds: { type: 'string', default: '1' },
  },
});
const seconds = Number(values.seconds);
if (!(seconds > 0))
  throw new RangeError(`--seconds takes a positive number, not "${values.seconds}"`);
const name = (layer: Layer): string => `${layer.op} ${label(layer)}`;
const all =
  values.seed === undefined
    ? readLayers(values.layers)
    : drawLayers(parseSweep(values.seed, values.count));
const layers = all.filter((layer) => name(layer).includes(values.filter));
if (layers.length === 0) throw new RangeError('--filter matches no layer');

const width = Math.max(...layers.map((layer) => name(layer).length));
const printRow = (first: string, ...cells: string[]): void =>
  console.log(tableRow(first, width, cells));

console.log(`${cpus()[0]?.model}, one thread`);
if (process.platform === 'darwin') {
  // Metal's time includes copying the input and output, and waiting for the GPU.
  printRow('microseconds', 'CPU', 'Metal', 'ratio');
  for (const layer of layers) {
    const { nhwc: cpu, Metal } = race(layer, seconds);
    printRow(name(layer), cpu.toFixed(1), Metal.toFixed(1), times(cpu / Metal));
  }
} else {
  printRow('microseconds', 'oneDNN', 'XNNPACK', ...VARIANTS.flatMap((each) => [each, 'ratio']));
  const raced = layers.map((layer) => {
    const { oneDNN = Infinity, XNNPACK = Infinity, ...ours } = race(layer, seconds);
    const ratios = VARIANTS.map((variant) => Math.min(oneDNN, XNNPACK) / ours[variant]);
    const cells = VARIANTS.flatMap((variant, at) => [ours[variant].toFixed(1), times(ratios[at])]);
    printRow(name(layer), oneDNN.toFixed(1), XNNPACK.toFixed(1), ...cells);
    return { layer, ratios };
  });
  for (const [at, variant] of VARIANTS.entries()) {
    console.log(`\n${variant}`);
    // Neither peer has a kernel for a dilated average.
    const ranked = scores(raced, ({ ratios }) => ratios[at]).filter(
      ({ value }) => value < Infinity,
    );
    for (const [group, target] of Object.entries(TARGETS)) {
      const members = ranked.filter(
        ({ layer }) => (fitsWinograd(layer) && layer.c >= 32 ? 'winograd' : layer.op) === group,
      );
      for (const line of summaryLine(group, members, target)) console.log(line);
    }
  }
}
