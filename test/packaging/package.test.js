import { cpSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { npmTool } from '../../js/scripts/commands.js';
import { inProject } from '../../js/scripts/paths.js';
import {
  ESBUILD,
  gzippedSizeOf,
  IMPORT,
  JOB,
  JOB_RESULT,
  modelJob,
  modelResult,
  PAGE_LOAD_LIMIT,
  reportTo,
  REQUIRE,
  rollup,
  smallJob,
  usePackedTarball,
} from './apps.js';
import { BUILDS } from '../support/builds.js';
import { outputIn } from '../support/processes.js';

const packed = usePackedTarball();
const jsonAt = (path) => JSON.parse(readFileSync(path, 'utf8'));
const resultOf = (app, file) => JSON.parse(outputIn(app, [process.execPath, file]));

describe('the tarball', () => {
  test('holds only the build output, and installs nothing else and runs nothing', () => {
    const others = packed.paths.filter((path) => !path.startsWith('dist/'));
    expect(others.filter((path) => !/^(package\.json|LICENSE|\w+\.md)$/.test(path))).toEqual([]);
    const app = packed.makeApp({});
    const { packages } = jsonAt(join(app, 'package-lock.json'));
    expect(Object.keys(packages)).toEqual(['', 'node_modules/lanewise']);
    const { scripts } = jsonAt(join(app, 'node_modules/lanewise/package.json'));
    expect(Object.keys(scripts).filter((name) => /install$|^prepare$/.test(name))).toEqual([]);
  });

  const downloads = BUILDS.flatMap((build) =>
    ['onnx.js', 'tflite.js'].map((reader) => [build, reader]),
  );
  test.each(downloads)('keeps the %s build, threads and %s within 128 KiB', (build, reader) => {
    const files = ['browser.js', 'worker.lanewise.js', reader, `lanewise-${build}.wasm`];
    const size = gzippedSizeOf(files.map((file) => inProject('dist', file)));
    expect(size).toBeLessThanOrEqual(PAGE_LOAD_LIMIT);
  });

  test.each([
    ['publint', ['--strict'], 'All good'],
    ['attw', [], 'No problems found'],
  ])('passes %s', (tool, options, verdict) => {
    const output = outputIn(inProject(), [...npmTool(tool), packed.tarball, ...options]);
    expect(output).toContain(verdict);
  });

  test('has types that need no other types, from ESM and from CommonJS', () => {
    const source = `import { load, type Tensor } from 'lanewise';
      import { compileOnnx } from 'lanewise/onnx';
      import { compileTflite } from 'lanewise/tflite';
      export const logits = async (file: Uint8Array, x: Float32Array): Promise<Float32Array> =>
        compileOnnx(await load(), file, { externalData: { weights: file } }).run({ x }).y.data;
      export const ids = async (file: ArrayBuffer): Promise<BigInt64Array> =>
        compileOnnx<BigInt64Array>(await load(), file).outputs[0].read();
      export const model = async (file: Uint8Array) => compileTflite(await load(), file).inputs;
      export const pooled = async (x: Tensor<Float32Array>): Promise<Float32Array> =>
        (await load({ wasm: new Uint8Array(8) })).maxpool(x, { window: 2 }).data;
      // @ts-expect-error: there is no such build
      void load({ build: 'avx512' });`;
    const app = packed.makeApp({ 'app.mts': source, 'app.cts': source });
    const options = ['--strict', '--noEmit', '--module', 'node16', '--lib', 'es2022'];
    expect(outputIn(app, [...npmTool('tsc'), ...options, 'app.mts', 'app.cts'])).toBe('');
  });
});

describe.each([
  ['ESM', 'app.mjs', IMPORT],
  ['CommonJS', 'app.cjs', REQUIRE],
])('a Node app in %s', (_, file, bringIn) => {
  const makeApp = (job = smallJob) =>
    packed.makeApp({ [file]: job(bringIn) + reportTo('console.log') });

  test('runs a model on two threads, and exits', () => {
    expect(resultOf(makeApp(modelJob), file)).toEqual(modelResult(2));
  });

  test('runs from either copy of its module, and names the file if both are missing', () => {
    function resultWithout(ending) {
      const app = makeApp();
      for (const path of packed.paths.filter((name) => ending.test(name))) {
        rmSync(join(app, 'node_modules/lanewise', path));
      }
      return resultOf(app, file);
    }
    expect(resultWithout(/\.base64\.js$/)).toEqual(JOB_RESULT);
    expect(resultWithout(/\.wasm$/)).toEqual(JOB_RESULT);
    expect(resultWithout(/\.(wasm|base64\.js)$/).error).toMatch(
      /could not load file:.*-(x86|arm)\.wasm: ENOENT/,
    );
  });
});

describe("a Node app with threads: 'auto' runs with no node_modules, bundled by", () => {
  const onEveryCore = modelResult(Math.min(availableParallelism(), 8));
  const esbuild = (out, ...options) => [
    ...ESBUILD,
    'app.js',
    '--platform=node',
    `--outfile=${out}`,
    ...options,
  ];
  const rolledUp = (out, options) => rollup('app.js', options, '--file', out);

  test.each([
    ['esbuild', IMPORT, 'out.cjs', esbuild, onEveryCore],
    ['esbuild, from CommonJS', REQUIRE, 'out.cjs', esbuild, onEveryCore],
    ['esbuild, as ESM', IMPORT, 'out.mjs', (out) => esbuild(out, '--format=esm'), onEveryCore],
    // As with Bun, the bundler then gets the very entry that Node does.
    [
      'esbuild, without the condition `module`',
      IMPORT,
      'out.mjs',
      (out) => esbuild(out, '--format=esm', '--conditions='),
      onEveryCore,
    ],
    [
      'Rollup',
      IMPORT,
      'out.mjs',
      (out) => rolledUp(out, { exportConditions: ['node'] }),
      onEveryCore,
    ],
    [
      'Rollup, not told of Node',
      IMPORT,
      'out.mjs',
      (out) => rolledUp(out, {}),
      modelResult(1, expect.stringContaining('a bundle for browsers')),
    ],
  ])('%s', (_, bringIn, out, commandFor, result) => {
    const source = modelJob(bringIn) + reportTo('console.log', "job('auto')");
    const app = packed.makeApp({ 'app.js': source });
    outputIn(app, commandFor(out));
    rmSync(join(app, 'node_modules'), { recursive: true });
    expect(resultOf(app, out)).toEqual(result);
  });
});

test('a compiled module loads where compiling is forbidden, as on Cloudflare Workers', () => {
  const app = packed.makeApp({
    'app.js': `import { load } from 'lanewise';
      const x = { data: Float32Array.of(1, 4, 3, 2), shape: [1, 2, 2, 1] };
      async function job() {
        const lw = await load({ wasm, threads: 'auto' });
        const refusal = await load().catch(String);
        return [lw.build, ...lw.maxpool(x, { window: 2 }).data, refusal];
      }
      ${reportTo('console.log')}`,
    'host.cjs': `const { readFileSync } = require('node:fs');
      const wasm = new WebAssembly.Module(readFileSync(require.resolve('lanewise/lanewise-simd-arm.wasm')));
      require('node:vm').runInNewContext(readFileSync('out.js', 'utf8'), { wasm, console }, {
        contextCodeGeneration: { strings: false, wasm: false },
      });`,
  });
  outputIn(app, [...ESBUILD, 'app.js', '--conditions=workerd,worker,browser', '--outfile=out.js']);
  expect(resultOf(app, 'host.cjs')).toEqual(['simd-arm', 4, expect.stringMatching(/disallowed/)]);
});

test('loading adds no global and no handler to a Node process', () => {
  const source = `const state = () => [Reflect.ownKeys(globalThis), process.eventNames()].flat();
    const before = state();
    const { load, supportedBuilds } = await import('lanewise');
    ${JOB}
    await job({ threads: 2 });
    console.log(JSON.stringify(state().filter((name) => !before.includes(name)).map(String)));`;
  expect(resultOf(packed.makeApp({ 'app.mjs': source }), 'app.mjs')).toEqual([]);
});

test("it runs, with threads too, under Jest's default set-up", () => {
  const testOf = (job, result) => `${job(REQUIRE)}
    test('job', async () => expect(await job()).toEqual(${JSON.stringify(result)}));`;
  const app = packed.makeApp({
    'small.test.js': testOf(smallJob, JOB_RESULT),
    'model.test.js': testOf(modelJob, modelResult(2)),
  });
  const report = JSON.parse(outputIn(app, [...npmTool('jest'), '--json']));
  expect(report).toMatchObject({ numPassedTests: 2, numTotalTests: 2 });
});

test('npm builds the package to pack it, but not after an install in the clone', () => {
  // A file stands where build/ belongs, so a build shows by failing at its first step.
  const { scripts } = jsonAt(inProject('package.json'));
  const manifest = { name: 'clone', version: '1.0.0', type: 'module', scripts };
  const app = packed.makeApp({ 'clone/package.json': JSON.stringify(manifest), 'clone/build': '' });
  const clone = join(app, 'clone');
  cpSync(inProject('js/scripts'), join(clone, 'js/scripts'), { recursive: true });
  const npm = (cwd, ...args) => outputIn(cwd, ['npm', ...args, '--offline', '--no-audit']);
  npm(clone, 'install');
  npm(clone, 'ci');
  expect(() => npm(clone, 'pack')).toThrow('build/lock');
});
