// These check that the benchmark runs and reports. They judge no time.
import { inProject } from '../js/scripts/paths.js';
import { describeWithEngine } from './support/browser.js';
import { outputIn } from './support/processes.js';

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

describeWithEngine('chromium', 'the benchmark in chromium', () => {
  test('measures start-up and download size for every engine', () => {
    const output = bench('--browser', 'chromium', '--startup', '--rounds', '1');
    expect(output).toMatch(startupRows('[\\d.]+'));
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
  [['--startup', '--rounds', '0'], '--rounds takes a positive integer'],
])('the benchmark refuses %j', (args, message) => {
  expect(() => bench(...args)).toThrow(message);
});
