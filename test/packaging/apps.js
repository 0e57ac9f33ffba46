// Fresh apps, by default outside the checkout, which have nothing installed but the packed tarball.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect } from '@jest/globals';
import { tfliteFile } from '../../bench/peers/tflite-file.js';
import { npmTool } from '../../js/scripts/commands.js';
import { inProject } from '../../js/scripts/paths.js';
import { withHandover, withWorkers } from '../api/threads/handover.js';
import { floats, onnxFile } from '../formats/onnx/files.js';
import { outputIn } from '../support/processes.js';

/** Gzipped bytes of the loader, one module and one model reader. */
export const PAGE_LOAD_LIMIT = 128 * 1024;

export const gzippedSizeOf = (paths) =>
  paths.reduce((sum, path) => sum + gzipSync(readFileSync(path)).length, 0);

/** Defines job(), given `load` and `supportedBuilds`: sums of 2x2 cells, then each row's largest. */
export const JOB = `
  async function job(options) {
    const lw = await load(options);
    const x = { data: Float32Array.of(1, 2, 3, 4, 5, 6, 7, 8, 9), shape: [1, 3, 3, 1] };
    const sums = lw.dwconv(x, { data: Float32Array.of(1, 1, 1, 1), shape: [2, 2, 1, 1] });
    const values = [...lw.maxpool(sums, { window: [1, 2] }).data];
    return { values, isBestBuild: lw.build === supportedBuilds()[0] };
  }`;

export const JOB_RESULT = { values: [16, 28], isBestBuild: true };

const SIDE = 128;
const sideOf = (side) => ({ shape: [1, side, side, 64] });
// MAX_POOL_2D: valid padding, strides of 1 and a window of 5.
const POOLING = { code: 17, optionsType: 5, options: [1, 1, 1, 5, 5], inputs: [0], outputs: [1] };
const MODEL = tfliteFile({
  tensors: [sideOf(SIDE), sideOf(SIDE - 4)],
  operators: [POOLING],
  inputs: [0],
  outputs: [1],
});

const DOUBLING = onnxFile({
  inputs: { x: floats([0]) },
  weights: { two: floats(2) },
  nodes: ['y = Mul(x, two)'],
});

/** The same for both readers, on two threads by default. The image counts up, so each maximum is known. */
const MODEL_JOB = `
  ${withHandover}
  ${withWorkers}
  async function job(threads = 2) {
    const lw = await load({ threads });
    const plan = compileTflite(lw, Uint8Array.of(${MODEL}));
    const run = () => plan.run(new Float32Array(${SIDE * SIDE * 64}).map((_, i) => i))[0].data;
    const corner = (i) => i + 4 * 64 * (${SIDE} + 1 + Math.floor(i / ${(SIDE - 4) * 64}));
    const { y: doubled } = compileOnnx(lw, Uint8Array.of(${DOUBLING})).run({ x: Float32Array.of(4) });
    const maxima = lw.threads > 1 ? withWorkers(run) : run();
    const isRight = doubled.data[0] === 8 && maxima.every((y, i) => y === corner(i));
    return { threads: lw.threads, why: lw.whyFewerThreads, isRight };
  }`;

export const modelResult = (threads, why) => ({ threads, why, isRight: true });

export const NO_WORKER_FILE = modelResult(
  1,
  expect.stringMatching(/worker\.lanewise\.js is missing/),
);

/** Each gives the line that brings `names` in from `path`. */
export const IMPORT = (names, path) => `import { ${names} } from '${path}';`;
export const REQUIRE = (names, path) => `const { ${names} } = require('${path}');`;

/** Each gives the start of a program, which defines job(). */
export const smallJob = (bringIn) => bringIn('load, supportedBuilds', 'lanewise') + JOB;
export const modelJob = (bringIn) =>
  bringIn('load', 'lanewise') +
  bringIn('compileOnnx', 'lanewise/onnx') +
  bringIn('compileTflite', 'lanewise/tflite') +
  MODEL_JOB;

/** Runs the job and hands its result or its error, as JSON, to the function named. */
export const reportTo = (receiver, call = 'job()') => `
  ${call}
    .catch((error) => ({ error: error.message }))
    .then((result) => ${receiver}(JSON.stringify(result)));`;

/** The command with which Rollup bundles `entry`, given its resolver's options. */
export const rollup = (entry, resolverOptions, ...output) => {
  const resolver = inProject('node_modules/@rollup/plugin-node-resolve/dist/es/index.js');
  const plugin = `${resolver}=${JSON.stringify(resolverOptions)}`;
  return [...npmTool('rollup'), entry, '--plugin', plugin, ...output];
};

export const ESBUILD = [inProject('node_modules/.bin/esbuild'), '--bundle'];

/** Packs before the file's tests. The result then has `tarball`, and makeApp(files). */
export function usePackedTarball(parent = tmpdir()) {
  let folder;
  const packed = {
    makeApp(files) {
      const app = mkdtempSync(join(folder, 'app-'));
      for (const [name, text] of Object.entries({ 'package.json': '{}', ...files })) {
        mkdirSync(dirname(join(app, name)), { recursive: true });
        writeFileSync(join(app, name), text);
      }
      outputIn(app, ['npm', 'install', '--offline', '--no-audit', '--prefix', app, packed.tarball]);
      return app;
    },
  };
  beforeAll(() => {
    folder = realpathSync(mkdtempSync(join(parent, 'lanewise-')));
    const pack = ['npm', 'pack', '--json', '--pack-destination', folder];
    const [{ filename, files }] = JSON.parse(outputIn(inProject(), pack));
    Object.assign(packed, {
      tarball: join(folder, filename),
      paths: files.map(({ path }) => path),
    });
  });
  afterAll(() => rmSync(folder, { recursive: true }));
  return packed;
}
