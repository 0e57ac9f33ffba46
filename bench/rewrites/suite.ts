import type { Host } from '../hosts.ts';
import { times, verdict } from '../report.ts';
import type { Settings } from '../suite.ts';

const MOST_SLOWDOWN = 1.1;
const NODE_COUNTS = [1000, 10_000, 100_000];

/** How well each build, given as a name and the URL of its dist/ folder, rewrites a graph. */
export async function runRewrites(host: Host, builds: Record<string, string>, settings: Settings) {
  const given = { ...settings, dists: Object.values(builds), nodeCounts: NODE_COUNTS };
  const results = await host.call('measureRewrites', given);
  for (const [index, name] of Object.keys(builds).entries()) {
    const { difference, exported, handMade, compiles } = results[index];
    const ratio = exported / handMade;
    console.log(`\n${name}
  six MobileNet blocks: ${exported.toFixed(2)} ms as exported, ${handMade.toFixed(2)} ms by hand
  ${times(ratio)} ${verdict(MOST_SLOWDOWN, ratio <= MOST_SLOWDOWN)}, results ${difference.toExponential(1)} apart`);
    for (const [size, time] of compiles.entries()) {
      const nodes = NODE_COUNTS[size];
      if (typeof time === 'string') process.exitCode = 1;
      const figures =
        typeof time === 'string'
          ? `FAILED ${time}`
          : `${time.toFixed(1)} ms, ${((1000 * time) / nodes).toFixed(1)} µs a node`;
      console.log(`  compiling ${nodes} nodes: ${figures}`);
    }
  }
  return { results };
}
