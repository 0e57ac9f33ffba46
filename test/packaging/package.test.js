import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { npmTool } from '../../js/scripts/commands.js';
import { inProject } from '../../js/scripts/paths.js';
import {
  IMPORT,
  JOB,
  JOB_RESULT,
  modelJob,
  modelResult,
  PAGE_LOAD_LIMIT,
  reportTo,
  REQUIRE,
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

  test.each(BUILDS)('keeps the %s build, threads and a reader within 128 KiB', (build) => {
    const files = ['browser.js', 'worker.lanewise.js', 'tflite.js', `lanewise-${build}.wasm`];
    const sizes = files.map((file) => gzipSync(readFileSync(inProject('dist', file))).length);
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(PAGE_LOAD_LIMIT);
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
      import { compileTflite } from 'lanewise/tflite';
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

  test('runs a model on two threads and exits, or on one if the worker file is missing', () => {
    const app = makeApp(modelJob);
    expect(resultOf(app, file)).toEqual(modelResult(2));
    rmSync(join(app, 'node_modules/lanewise/dist/worker.node.js'));
    expect(resultOf(app, file)).toEqual(modelResult(1));
  });

  test('runs, and names a file that is missing', () => {
    const app = makeApp();
    expect(resultOf(app, file)).toEqual(JOB_RESULT);
    for (const path of packed.paths.filter((name) => name.endsWith('.wasm'))) {
      rmSync(join(app, 'node_modules/lanewise', path));
    }
    expect(resultOf(app, file).error).toMatch(/could not load file:.*-(x86|arm)\.wasm: ENOENT/);
  });

  test('runs as one file that esbuild has bundled, on one thread', () => {
    const app = makeApp(modelJob);
    const esbuild = inProject('node_modules/.bin/esbuild');
    outputIn(app, [esbuild, file, '--bundle', '--platform=node', '--outfile=out.js']);
    rmSync(join(app, 'node_modules'), { recursive: true });
    expect(resultOf(app, 'out.js')).toEqual(modelResult(1));
  });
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
