// These check that the benchmark runs and reports. They judge no time.
import { availableParallelism } from 'node:os';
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

test('each engine is found to keep at least one copy of a filter', () => {
  const row = bench('--memory', '--filter', '14x14x256').match(/3x3\/1 +(.*)/)[1];
  const [filter, ...engines] = row.split(/ +/).map(Number);
  expect(filter).toBe((9 * 256 * 256 * 4) / 1024);
  expect(engines).toHaveLength(4);
  for (const kept of engines) expect(kept / filter).toBeGreaterThan(0.95);
});

function expectThreadTable(host, threads, counts, verdict) {
  const layer = ['--op', 'maxpool', '--filter', 'ResNet', '--seconds', '0.05'];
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

  test('races every peer with its threads on', () => {
    const counts = 'tfjs 2, litert 2, ort 2';
    expectThreadTable(['--browser', 'chromium'], 2, counts, /gain .*\(0\.952x (met|MISSED)\)/);
  });
});

describeWithEngine('firefox', 'the benchmark in firefox', () => {
  test('prints the table', () => {
    const layer = ['--op', 'maxpool', '--filter', 'ResNet', '--seconds', '0.05'];
    const output = bench('--browser', 'firefox', ...layer);
    expect(output).toMatch(/firefox.*build (simd|relaxed)/i);
    expect(output).toMatch(
      /^ResNet 112x112x64 3x3\/2 +(tfjs|litert|ort) +[\d.]+ +[\d.]+ +[\d.]+x/m,
    );
  });
});

test.each([
  [['--browser', 'lynx'], '--browser takes chromium or firefox, not "lynx"'],
  [['--startup', '--threads', '2'], 'do not go with --startup'],
  [['--memory', '--startup'], '--memory does not go with'],
  [['--startup', '--rounds', '0'], '--rounds takes a positive integer'],
])('the benchmark refuses %j', (args, message) => {
  expect(() => bench(...args)).toThrow(message);
});
