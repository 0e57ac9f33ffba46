import type { Lanewise } from 'lanewise';
import { label, parseLayer, type Layer } from '../../../bench/layer.ts';
import entries from '../../../bench/layers.json' with { type: 'json' };
import { measure, type Measurement } from '../../../bench/measure.ts';
import { BROWSER_PEERS } from '../../../bench/peers/browser.ts';
import { loadPeers } from '../../../bench/peers/loaders.ts';
import type { Peer } from '../../../bench/peers/peer.ts';
import { fastest, geometricMean, ratio, times } from '../../../bench/report.ts';
import { warmUpPeer } from '../../../bench/rival.ts';
import { element, show } from './elements.ts';

const SECONDS_PER_LAYER = 0.4;

export const LAYERS = (entries as Partial<Layer>[]).map(parseLayer);

// LiteRT.js can be loaded only once in a page.
let loadedPeers: Promise<Peer[]> | undefined;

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
  progress.removeAttribute('value');
  show('verdict', 'Loading the other engines');
  const peers = await (loadedPeers ??= loadPeers(BROWSER_PEERS));
  for (const op of new Set(layers.map((layer) => layer.op))) {
    for (const peer of peers) await warmUpPeer(peer, op);
  }

  const scores: { layer: Layer; value: number }[] = [];
  Object.assign(progress, { max: layers.length, value: 0 });
  for (const layer of layers) {
    show('verdict', `Racing ${layer.op} ${label(layer)}`);
    const result = await measure(layer, { lw, peers, modes: ['nhwc'], seconds: SECONDS_PER_LAYER });
    const value = ratio(result, 'nhwc') ?? NaN;
    progress.value = scores.push({ layer, value });
    chart.style.setProperty('--largest', String(Math.max(1, ...scores.map((it) => it.value))));
    chart.hidden = false;
    addRow(result, value);
  }
  const [mean, worst] = [geometricMean(scores), Math.min(...scores.map((it) => it.value))];
  const figures = `geometric mean ${times(mean)}, worst layer ${times(worst)}`;
  show('verdict', `${lw.build} on ${layers.length} layers: ${figures}`);
}
