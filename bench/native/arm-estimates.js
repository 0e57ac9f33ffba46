// Prints llvm-mca's estimate of the cycles that the widest NEON tiles' inner loops take per output.
import { execFileSync } from 'node:child_process';
import { innerLoops, isProduct } from './arm-loops.js';

const CORES = ['cortex-a55', 'neoverse-v1'];
const ITERATIONS = 100;
const GEMM_DEPTH = 64;

/** @type {Partial<Record<string, [string, number]>>} A label, and the products in one output. */
const SHOWN = {
  tile_3_1_14: ['depthwise 3x3', 9],
  tile_3_2_14: ['depthwise 3x3, stride 2', 9],
  tile_5_1_14: ['depthwise 5x5', 25],
  tile_5_2_14: ['depthwise 5x5, stride 2', 25],
  tile_6_4: [`1x1 over ${GEMM_DEPTH} channels`, GEMM_DEPTH],
};

/** @type {(loop: string[], core: string) => number} */
function cyclesPerPass(loop, core) {
  const input = ['loop:', ...loop.map((line) => line.replace(/\w+ <.*>/, 'loop'))].join('\n');
  const options = ['-mtriple=aarch64', `-mcpu=${core}`, `-iterations=${ITERATIONS}`];
  const report = execFileSync('llvm-mca-19', options, { input, encoding: 'utf8' });
  return Number(/Total Cycles: +(\d+)/.exec(report)?.[1]) / ITERATIONS;
}

const printRow = (/** @type {string[]} */ cells) => console.log(`| ${cells.join(' | ')} |`);

const builds = /** @type {const} */ (['GCC', 'Clang']).map((name) => ({
  name,
  tiles: new Map(innerLoops(name).map((tile) => [`${tile.isa} ${tile.name}`, tile])),
}));
const heads = CORES.flatMap((core) => builds.map(({ name }) => `${core}, ${name}`));
printRow(['estimated cycles per output', 'sums', ...heads]);
printRow(Array.from({ length: heads.length + 2 }, () => '---'));
for (const [key, { isa, name }] of builds[0].tiles) {
  const [label, products] = SHOWN[name] ?? [];
  if (!label || !products) continue;
  const lanes = isa === 'neon' ? 4 : 8;
  const cells = CORES.flatMap((core) =>
    builds.map(({ tiles }) => {
      const loop = tiles.get(key)?.innermost ?? [];
      return (
        (cyclesPerPass(loop, core) * products) /
        (loop.filter(isProduct).length * lanes)
      ).toFixed(2);
    }),
  );
  printRow([label, isa === 'neon' ? 'float32' : 'half', ...cells]);
}
