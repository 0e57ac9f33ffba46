import type { Lanewise, Plan } from 'lanewise';
import { messageOf } from '../calls.ts';
import { loadFrom } from '../library.ts';
import { checkOutputs } from '../models/agreement.ts';
import type { Platform } from '../platform.ts';
import { elementCount, randomValues, transpose, type Floats, type Shape } from '../problem.ts';
import type { Settings } from '../suite.ts';
import { race } from '../timing.ts';
import { asExported, byHand, chain, makeBlock, NODES_IN_RESIDUAL_BLOCK } from './blocks.ts';
import type { Block, BlockSizes } from './blocks.ts';

const INPUT: Shape = [1, 24, 56, 56];
const TO_NHWC: Shape = [0, 2, 3, 1];
const BLOCKS: BlockSizes[] = [
  [24, 72, 24, 3, 1],
  [24, 72, 40, 5, 2],
  [40, 120, 40, 5, 1],
  [40, 240, 80, 3, 2],
  [80, 200, 80, 3, 1],
  [80, 480, 112, 3, 1],
];
const COMPILES = 3;

const compileExported = (lw: Lanewise, shape: Shape, blocks: Block[]): Plan =>
  lw.compile((g) => chain(g, g.input(shape, { layout: 'nchw' }), blocks, asExported));

/** The jobs that run each spelling, and how far their results are apart. */
function enterBlocks(lw: Lanewise) {
  const blocks = BLOCKS.map(makeBlock);
  const nchw = { data: randomValues(elementCount(INPUT), 1, 1), shape: INPUT };
  const nhwc = transpose(nchw, TO_NHWC);
  const exported = compileExported(lw, INPUT, blocks);
  const handMade = lw.compile((g) => chain(g, g.input(nhwc.shape), blocks, byHand));
  const [{ data, shape }] = exported.run(nchw.data);
  const result = transpose({ data: data as Floats, shape: shape as Shape }, TO_NHWC);
  const difference = checkOutputs([result.data], [handMade.run(nhwc.data)[0].data]);
  return { difference, jobs: [exported, handMade].map((plan) => () => plan.invoke()) };
}

/** The best milliseconds to compile about this many nodes on tiny tensors, or why that failed. */
function compileTime(lw: Lanewise, nodes: number): number | string {
  const length = Math.round(nodes / NODES_IN_RESIDUAL_BLOCK);
  const blocks = Array.from({ length }, () => makeBlock([4, 8, 4, 3, 1]));
  let best = Infinity;
  try {
    for (let round = 0; round < COMPILES; round++) {
      const start = performance.now();
      const plan = compileExported(lw, [1, 4, 6, 6], blocks);
      best = Math.min(best, performance.now() - start);
      plan.dispose();
    }
  } catch (error) {
    return messageOf(error);
  }
  return best;
}

/** Gives one result, in milliseconds, for each of the dist/ folders. */
export async function measureRewrites(
  platform: Platform,
  { dists, nodeCounts, build, seconds }: Settings & { dists: string[]; nodeCounts: number[] },
) {
  const instances = await Promise.all(dists.map((dist) => loadFrom(platform, dist, { build })));
  const entries = instances.map(enterBlocks);
  const everyJob = entries.flatMap(({ jobs }) => jobs);
  const time = await race(everyJob, seconds);
  return entries.map(({ difference, jobs }, index) => {
    const [exported, handMade] = jobs.map((job) => time(job) / 1000);
    // Largest first, or the smallest would be timed before the engine has optimised anything.
    const compiles = nodeCounts.toReversed().map((nodes) => compileTime(instances[index], nodes));
    return { difference, exported, handMade, compiles: compiles.reverse() };
  });
}
