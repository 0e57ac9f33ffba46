import type { Lanewise } from 'lanewise';
import { callThrough, type Message } from '../../../bench/calls.ts';
import { families, label, parseLayer, type Layer } from '../../../bench/layer.ts';
import entries from '../../../bench/layers.json' with { type: 'json' };
import type { Measurement } from '../../../bench/measure.ts';
import { fastest, geometricMean, ratio, times } from '../../../bench/report.ts';
import { element, show } from './elements.ts';

const SECONDS_PER_LAYER = 0.4;

export const LAYERS = (entries as Partial<Layer>[]).map(parseLayer);

const inFreshWorker = callThrough(
  (request, report) =>
    new Promise((resolve) => {
      const worker = new Worker('race-worker.js');
      worker.onerror = () => resolve({ failure: 'the race could not run in a worker' });
      worker.onmessage = ({ data }: MessageEvent<Message>) => {
        if ('reported' in data) return report(data.reported);
        worker.terminate();
        resolve(data);
      };
      worker.postMessage(request);
    }),
);

function addRow(result: Measurement, gain: number): void {
  const [peer, peerTime] = fastest(result.peers.resident ?? {});
  const row = element('rows', HTMLTableSectionElement).insertRow();
  const [name, bar, figure, detail] = Array.from({ length: 4 }, () => row.insertCell());
  name.textContent = `${result.layer.op} ${label(result.layer)}`;
  bar.className = 'bar';
  bar.style.setProperty('--ratio', String(gain));
  figure.textContent = times(gain);
  detail.textContent = `${(peerTime / gain).toFixed(0)} µs, ${peer} ${peerTime.toFixed(0)} µs`;
}

/** Runs the benchmark's resident NHWC race on each layer, and draws the chart as it goes. */
export async function race(lw: Lanewise, layers: Layer[]): Promise<void> {
  const chart = element('chart', HTMLTableElement);
  const progress = element('progress', HTMLProgressElement);
  element('rows', HTMLElement).replaceChildren();
  Object.assign(progress, { max: layers.length, value: 0 });

  const scores: { layer: Layer; value: number }[] = [];
  function record(result: Measurement): void {
    const value = ratio(result, 'nhwc') ?? NaN;
    progress.value = scores.push({ layer: result.layer, value });
    chart.style.setProperty('--largest', String(Math.max(1, ...scores.map((it) => it.value))));
    chart.hidden = false;
    addRow(result, value);
  }
  for (const family of families(layers)) {
    show('verdict', `Loading the other engines and racing ${family[0].op}`);
    const races = family.map((layer) => ({ layer, modes: ['nhwc' as const] }));
    await inFreshWorker('measureFamily', { races, seconds: SECONDS_PER_LAYER }, record);
  }
  const [mean, worst] = [geometricMean(scores), Math.min(...scores.map((it) => it.value))];
  const figures = `geometric mean ${times(mean)}, worst layer ${times(worst)}`;
  show('verdict', `${lw.build} on ${layers.length} layers: ${figures}`);
}
