import type { Host } from './hosts.ts';
import { families, label, type Layer } from './layer.ts';
import type { Measurement } from './measure.ts';
import type { ModeName } from './modes.ts';
import type { Lanewise } from './ours.ts';
import { summary, table } from './report.ts';

/** What every race is told. */
export interface Settings {
  seconds: number;
  build?: Lanewise['build'];
}

const LEGEND = `Times are microseconds; each ratio is the fastest peer's time, to its left, over ours.
nhwc, nchw: plan.invoke(). run: plan.run(x). call: the one-call form. copy: input and output.`;

/** Races every layer, printing the tables as it goes. */
export async function runSuite(host: Host, layers: Layer[], modes: ModeName[], settings: Settings) {
  const { build, peak } = await host.call('describeBuild', settings);
  const simd = peak.relaxedSimd ? 'relaxed SIMD' : 'SIMD';
  console.log(`Build ${build}, one thread`);
  console.log(`Register-only loop: ${peak.gmacs.toFixed(1)} GMAC/s, ${simd}\n${LEGEND}`);

  const results: Measurement[] = [];
  for (const family of families(layers)) {
    const { header, row } = table(family, modes);
    console.log(`\n${header}`);
    const races = family.map((layer) => ({ layer, modes }));
    const leftOut = await host.call('measureFamily', { ...settings, races }, (result) => {
      console.log(row(result));
      results.push(result);
    });
    for (const layer of leftOut) console.log(`${label(layer)}: no peer runs it`);
    const [{ op }] = family;
    const members = results.filter(({ layer }) => layer.op === op);
    console.log(`\n${summary(op, members, modes, build)}`);
  }
  return { build, peak, results };
}
