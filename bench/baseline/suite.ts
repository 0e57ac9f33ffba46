import type { Host } from '../hosts.ts';
import { families, type Layer } from '../layer.ts';
import { measureEach, type Model } from '../models/list.ts';
import type { ModeName } from '../modes.ts';
import { geometricMean, tableRow, times, verdict } from '../report.ts';
import type { Builds, Comparison } from './measure.ts';

export interface Workload {
  layers: Layer[];
  modes: ModeName[];
  /** Layers so small that a one-call operator's fixed cost is all of their time. */
  tiny: Layer[];
  models: Model[];
}

const MOST_SLOWDOWN = 1.05;
const MOST_CALL_MICROSECONDS = 5;
const NAME_WIDTH = 46;

const slowdown = ({ ours, baseline }: Comparison): number => ours / baseline;

function printSummary(title: string, results: Comparison[]): void {
  if (results.length === 0) return;
  const worst = results.reduce((a, b) => (slowdown(a) > slowdown(b) ? a : b));
  const mean = geometricMean(results.map((result) => ({ value: slowdown(result) })));
  const judged = verdict(MOST_SLOWDOWN, slowdown(worst) <= MOST_SLOWDOWN);
  const figures = `mean ${times(mean)}, at most ${times(slowdown(worst))} ${judged}`;
  console.log(`  ${`${title} (${results.length})`.padEnd(16)}${figures} ${worst.name}`);
}

function printFixedCost(calls: Comparison[]): void {
  if (calls.length === 0) return;
  const worst = calls.reduce((a, b) => (a.ours > b.ours ? a : b));
  const judged = worst.ours < MOST_CALL_MICROSECONDS ? 'met' : 'MISSED';
  const target = `(${MOST_CALL_MICROSECONDS} µs ${judged})`;
  console.log(
    `A tiny one-call operator takes at most ${worst.ours.toFixed(2)} µs ${target} ${worst.name}`,
  );
}

/** Times this build beside another. */
export async function runBaseline(host: Host, workload: Workload, builds: Builds) {
  console.log(
    "Times are microseconds. The ratio is ours over the baseline's, so less is better.\n",
  );
  console.log(tableRow('', NAME_WIDTH, ['mode', 'baseline', 'ours', 'ratio']));
  const results: Comparison[] = [];
  function record(result: Comparison): void {
    const { name, mode, baseline, ours } = result;
    const cells = [mode, baseline.toFixed(2), ours.toFixed(2), times(slowdown(result))];
    console.log(tableRow(name, NAME_WIDTH, cells));
    results.push(result);
  }

  for (const layers of families(workload.layers)) {
    await host.call('compareLayers', { ...builds, layers, modes: workload.modes }, record);
  }
  const layerCount = results.length;
  for (const layers of families(workload.tiny)) {
    await host.call('compareLayers', { ...builds, layers, modes: ['call'] }, record);
  }
  const tiny = results.slice(layerCount);
  await measureEach(workload.models, async ({ name, source }) => {
    record({ name, mode: 'model', ...(await host.call('compareModel', { ...builds, source })) });
  });

  console.log("\nOur time over the baseline's");
  const others = results.filter((result) => !tiny.includes(result));
  for (const mode of new Set(others.map((result) => result.mode))) {
    const members = others.filter((result) => result.mode === mode);
    printSummary(mode, members);
  }
  printFixedCost(tiny);
  return { results };
}
