// These check that the benchmark runs and reports. They judge no time.
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { tfliteFile } from '../../bench/peers/tflite-file.js';
import { inProject } from '../../js/scripts/paths.js';
import { describeWithEngine } from '../support/browser.js';
import { outputIn } from '../support/processes.js';

const bench = (...args) =>
  outputIn(inProject(), [process.execPath, 'js/scripts/main.js', 'bench', ...args]);

const startupRows = (size) =>
  new RegExp(
    ['lanewise', 'tfjs', 'litert', 'ort']
      .map((name) => `${name} +[\\d.]+ +[\\d.]+ +${size}\n`)
      .join(''),
  );

test('start-up is measured for every engine in Node', () => {
  expect(bench('--startup', '--rounds', '1')).toMatch(startupRows('-'));
});

test("a model's start-up and memory are measured beside LiteRT's", () => {
  const output = bench('--models', '--startup', '--rounds', '1', '--filter', 'short_range');
  expect(output).toMatch(/^face_detection_short_range( +[\d.]+ \/ [\d.]+){4}$/m);
});

const BRIEFLY = ['--seconds', '0.05'];
const scratch = inProject('build/bench-test');

beforeAll(() => {
  rmSync(scratch, { recursive: true, force: true });
  mkdirSync(scratch, { recursive: true });
});

function scratchFile(name, content) {
  writeFileSync(join(scratch, name), content);
  return join(scratch, name);
}

/** A copy of this build, with a script in place of one file. The script finds that in real.js. */
function doctoredBuild(name, file, script) {
  const dist = join(scratch, name);
  cpSync(inProject('dist'), dist, { recursive: true });
  cpSync(join(dist, file), join(dist, 'real.js'));
  writeFileSync(join(dist, file), script);
  return dist;
}

/** A sigmoid with an open batch size, which LiteRT.js does not run as it is. */
function sigmoidModel() {
  const shape = [1, 16, 16, 3];
  const more = [undefined, undefined, undefined, Int32Array.of(-1, 16, 16, 3)];
  const ports = { inputs: [0], outputs: [1] };
  const tensors = ['x', 'y'].map((name) => ({ name, shape, more }));
  return tfliteFile({ tensors, operators: [{ code: 14, ...ports }], ...ports });
}

test('each family of layers races in a process of its own', () => {
  const log = join(scratch, 'processes.txt');
  const script = `import { appendFileSync } from 'node:fs';
    appendFileSync(${JSON.stringify(log)}, process.pid + ' ');
    export * from './real.js';`;
  const baseline = doctoredBuild('logging', 'index.js', script);
  const output = bench('--baseline', baseline, '--filter', 'GoogLeNet', ...BRIEFLY);
  expect(output.match(/^(maxpool|conv) GoogLeNet .* n[a-z]+( +[\d.]+){3}x$/gm)).toHaveLength(4);
  expect(output).toMatch(/nchw \(2\) +mean [\d.]+x, at most [\d.]+x \(1\.05x (met|MISSED)\)/);
  expect(new Set(readFileSync(log, 'utf8').trim().split(' ')).size).toBe(2);
});

test('a model that fails is a row, and the others still race', () => {
  const files = [
    scratchFile('broken.tflite', 'no model at all'),
    scratchFile('misfed.tflite', sigmoidModel()),
    scratchFile('sigmoid.tflite', sigmoidModel()),
  ];
  scratchFile('misfed.json', JSON.stringify({ inputs: { z: { values: [1] } } }));
  scratchFile('sigmoid.json', JSON.stringify({ inputs: { x: { values: [-2, 0.5] } } }));
  const rows = [
    'broken +FAILED this build: .*',
    'misfed +FAILED the model has no input "z"',
    'sigmoid +[\\d.]+e[-+]\\d+ +litert( +[\\d.]+){3}x',
    '[^]*Summed by name\n.* ms 100% .*',
    '\n2 of 3 failed',
  ];
  expect(() => bench('--models', ...files, '--profile', ...BRIEFLY)).toThrow(
    new RegExp(rows.join('\n')),
  );
});

test.each([
  [1.002, 'differs by 2.0e-3'],
  [NaN, 'differs by NaN'],
])('a model whose results are off by a factor of %d is not timed', (factor, message) => {
  const script = `import * as real from './real.js';
    export function compileTflite(...given) {
      const plan = real.compileTflite(...given);
      const run = (x) => [{ data: plan.run(x)[0].data.map((y) => y * ${factor}) }];
      return { inputs: plan.inputs, run };
    }`;
  const baseline = doctoredBuild(`times-${factor}`, 'tflite.js', script);
  const model = scratchFile('photo.tflite', sigmoidModel());
  expect(() => bench('--baseline', baseline, '--models', model)).toThrow(
    `FAILED output 0 ${message}`,
  );
});

test('exported blocks race hand-written ones, and large graphs are compiled', () => {
  const output = bench('--rewrites', ...BRIEFLY);
  expect(output).toMatch(/[\d.]+ ms as exported, [\d.]+ ms by hand\n +[\d.]+x \(1\.1x /);
  expect(output).toMatch(/compiling 100000 nodes: [\d.]+ ms/);
});

test('each engine is found to keep at least one copy of a filter', () => {
  const row = bench('--memory', '--filter', '14x14x256').match(/3x3\/1 +(.*)/)[1];
  const [filter, ...engines] = row.split(/ +/).map(Number);
  expect(filter).toBe((9 * 256 * 256 * 4) / 1024);
  expect(engines).toHaveLength(4);
  for (const kept of engines) expect(kept / filter).toBeGreaterThan(0.95);
});

function expectThreadTable(host, threads, counts, verdict) {
  const layer = ['--op', 'maxpool', '--filter', 'ResNet', ...BRIEFLY];
  const output = bench(...host, '--threads', String(threads), ...layer);
  expect(output).toContain(`Threads in use: lanewise ${threads}, ${counts}\n`);
  expect(output).toMatch(/^ResNet .*\/2 +[\d.*]+ +[\d.]+( +[\d.]+x){2} +\w+ +[\d.]+ +[\d.]+x$/m);
  expect(output).toMatch(verdict);
}

const cores = availableParallelism();

test('more threads than cores are judged by their slowdown', () => {
  const counts = `tfjs 1, litert 1, ort ${cores}`;
  expectThreadTable([], cores + 1, counts, /one thread's time \(1\.3x (met|MISSED)\)/);
});

describeWithEngine('chromium', 'the benchmark in chromium', () => {
  test('measures start-up and download size for every engine', () => {
    const output = bench('--browser', 'chromium', '--startup', '--rounds', '1');
    expect(output).toMatch(startupRows('[\\d.]+'));
  });

  test('races a model on one thread and on two', () => {
    const model = ['--models', '--filter', 'short_range', '--threads', '2', ...BRIEFLY];
    expect(bench('--browser', 'chromium', ...model)).toMatch(
      /^face_detection_short_range +[\d.]+e-\d+ +litert( +[\d.]+){3}x( +[\d.]+){2}x$/m,
    );
  });

  test('races every peer with its threads on', () => {
    const counts = 'tfjs 2, litert 2, ort 2';
    expectThreadTable(['--browser', 'chromium'], 2, counts, /gain .*\(0\.952x (met|MISSED)\)/);
  });
});

describeWithEngine('firefox', 'the benchmark in firefox', () => {
  test('prints the table', () => {
    const layer = ['--op', 'maxpool', '--filter', 'ResNet', ...BRIEFLY];
    const output = bench('--browser', 'firefox', ...layer);
    expect(output).toMatch(/firefox.*\nBuild (simd|relaxed)/i);
    expect(output).toMatch(
      /^ResNet 112x112x64 3x3\/2 +(tfjs|litert|ort) +[\d.]+ +[\d.]+ +[\d.]+x/m,
    );
  });
});

test.each([
  [['--browser', 'lynx'], '--browser takes chromium or firefox, not "lynx"'],
  [['--startup', '--threads', '2'], '--startup does not go with --threads'],
  [['--memory', '--startup'], '--memory does not go with'],
  [['a.onnx'], 'a.onnx needs --models'],
  [['--models', 'README.md'], 'is neither an .onnx nor a .tflite file'],
  [['--models', 'absent.onnx'], 'there is no file'],
  [['--baseline', 'docs'], "--baseline takes a build's dist/ folder"],
  [['--startup', '--rounds', '0'], '--rounds takes a positive integer'],
])('the benchmark refuses %j', (args, message) => {
  expect(() => bench(...args)).toThrow(message);
});
