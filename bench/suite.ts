import { load } from 'lanewise';
import { OPS, label, type Layer } from './layer.ts';
import { measure, type Measurement } from './measure.ts';
import type { ModeName } from './modes.ts';
import type { Lanewise } from './ours.ts';
import { peakRate } from './peak-rate.ts';
import { loadPeers, type PeerLoaders } from './peers/loaders.ts';
import type { Peer } from './peers/peer.ts';
import { summary, table } from './report.ts';
import { warmUpPeer } from './rival.ts';

/** What to run, as plain data that can be sent to a page. */
export interface Suite {
  /** The processor and the JavaScript engine, for the heading. */
  cpu: string;
  engine: string;
  layers: Layer[];
  modes: ModeName[];
  seconds: number;
  build?: Lanewise['build'];
}

/** A page has to wait for each line to reach the terminal. */
export type Print = (text: string) => void | Promise<void>;

const LEGEND = `Times are microseconds; each ratio is the fastest peer's time, to its left, over ours.
nhwc, nchw: plan.invoke(). run: plan.run(x). call: the one-call form. copy: input and output.`;

/** Only TensorFlow.js also runs on an engine without SIMD. */
async function loadScalarPeer(loaders: PeerLoaders): Promise<Peer[]> {
  (await import('./peers/tfjs.ts')).turnOffSimd();
  return [await loaders.tfjs()];
}

/** Races every layer in this engine, printing the tables as it goes. */
export async function runSuite(suite: Suite, loaders: PeerLoaders, print: Print) {
  const { cpu, engine, layers, modes, seconds, build } = suite;
  const lw = await load({ build });
  const peers = await (lw.build === 'scalar' ? loadScalarPeer(loaders) : loadPeers(loaders));
  const peak = await peakRate();
  await print(`${cpu}, ${engine}, build ${lw.build}, one thread`);
  await print(
    `Register-only loop: ${peak.gmacs.toFixed(1)} GMAC/s, ${peak.relaxedSimd ? 'relaxed ' : ''}SIMD`,
  );
  await print(LEGEND);

  const everything: Measurement[] = [];
  for (const op of OPS) {
    const chosen = layers.filter((layer) => layer.op === op);
    if (chosen.length === 0) continue;
    for (const peer of peers) await warmUpPeer(peer, op);
    const { header, row } = table(chosen, modes);
    await print(`\n${header}`);
    const results: Measurement[] = [];
    for (const layer of chosen) {
      if (!peers.some((peer) => peer.supports(layer))) {
        await print(`${label(layer)}: no peer runs it`);
        continue;
      }
      const result = await measure(layer, { lw, peers, modes, seconds });
      await print(row(result));
      results.push(result);
    }
    await print(`\n${summary(op, results, modes, lw.build)}`);
    everything.push(...results);
  }
  lw.dispose();
  return { machine: { cpu, engine, build: lw.build, peak }, results: everything };
}
