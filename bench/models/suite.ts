import type { Step } from 'lanewise';
import type { Host } from '../hosts.ts';
import { printRatios, times } from '../report.ts';
import type { Target } from '../targets.ts';
import { PEER_OF } from './engine.ts';
import { mediaPipeModels } from './files.js';
import { measureEach, printRow, type Model } from './list.ts';
import type { ModelRace } from './measure.ts';

const TARGETS = {
  'ONNX, convolutional and audio': { mean: 3, worst: 1.3 },
  'ONNX, transformers': { mean: 1.7, worst: 1.4 },
  "TFLite, MediaPipe's": { mean: 1.7, worst: 1.4 },
  TFLite: { mean: 2, worst: 1.3 },
} satisfies Record<string, Target>;

const LONG_MODEL_MS = 10;
const LEAST_LONG_GAIN = 1.6;
const SLOWEST_STEPS = 12;

function groupOf(model: { path: string; format: string; kind?: string }): keyof typeof TARGETS {
  if (model.format === 'tflite') {
    return mediaPipeModels().includes(model.path) ? "TFLite, MediaPipe's" : 'TFLite';
  }
  return model.kind === 'transformer' ? 'ONNX, transformers' : 'ONNX, convolutional and audio';
}

function printProfile(steps: Step[]): void {
  const sum = (some: Step[]): number => some.reduce((all, step) => all + step.milliseconds, 0);
  function printSlowest(title: string, rows: { text: string; time: number }[]): void {
    console.log(`  ${title}`);
    for (const { text, time } of rows.sort((a, b) => b.time - a.time).slice(0, SLOWEST_STEPS)) {
      const share = ((100 * time) / sum(steps)).toFixed(0);
      console.log(`  ${time.toFixed(3).padStart(9)} ms ${share.padStart(3)}%  ${text}`);
    }
  }
  printSlowest(
    `The slowest of ${steps.length} steps`,
    steps.map(({ name, shape, milliseconds }, index) => ({
      text: `${`#${index}`.padEnd(5)} ${shape.join('x').padEnd(16)} ${name}`,
      time: milliseconds,
    })),
  );
  printSlowest(
    'Summed by name',
    [...new Set(steps.map(({ name }) => name))].map((name) => {
      const namesakes = steps.filter((step) => step.name === name);
      return { text: `${name} (${namesakes.length})`, time: sum(namesakes) };
    }),
  );
}

/** Races each model against its format's own engine. */
export async function runModelSuite(
  host: Host,
  models: Model[],
  settings: Omit<ModelRace, 'source'>,
) {
  const { threads = 1 } = settings;
  console.log(`Milliseconds per run on one thread, with typed arrays in and out.
difference: the furthest that an output is from the peer's, over its largest magnitude.\n`);
  const threadTitles = threads > 1 ? [`${threads} threads`, 'over one'] : [];
  printRow('', ['difference', 'peer', 'its time', 'lanewise', 'ratio', ...threadTitles]);

  const results = await measureEach(models, async ({ name, source }) => {
    const result = await host.call('raceModel', { ...settings, source });
    const { difference, peer, one, many, steps } = result;
    printRow(name, [
      difference.toExponential(1),
      PEER_OF[source.format],
      peer.toFixed(3),
      one.toFixed(3),
      times(peer / one),
      ...(threads > 1 ? [many.toFixed(3), times(one / many)] : []),
    ]);
    if (steps) printProfile(steps);
    return result;
  });
  if (results.length === 0) return { results };

  console.log(`\nThe peer's time over ours, on build ${results[0].build}`);
  for (const [group, target] of Object.entries(TARGETS)) {
    const members = results.filter((result) => groupOf(result) === group);
    printRatios(group, members, ({ peer, one }) => peer / one, target);
  }
  if (threads > 1) {
    const gain = ({ one, many }: (typeof results)[number]): number => one / many;
    const long = results.filter(({ one }) => one >= LONG_MODEL_MS);
    console.log(`One thread's time over ${threads}`);
    printRatios('all', results, gain, { mean: 1.5 });
    printRatios(`${LONG_MODEL_MS} ms and more`, long, gain, { worst: LEAST_LONG_GAIN });
  }
  return { results };
}
