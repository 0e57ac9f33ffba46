import { outputIn } from '../../support/processes.js';
import { inProject } from '../../../js/scripts/paths.js';

const [SEED, ROUNDS] = [1, 20000];

// In a process of its own it runs several times as fast as in Jest's sandbox.
test('a damaged file either runs or is refused with a code, and leaks nothing', () => {
  const command = [process.execPath, 'test/formats/tflite/fuzz.js', SEED, ROUNDS].map(String);
  const counts = JSON.parse(outputIn(inProject(), command));
  expect(Object.values(counts).reduce((a, b) => a + b)).toBe(ROUNDS);
  // Damage that always led to the same outcome would test little.
  expect(Math.min(...Object.values(counts))).toBeGreaterThan(ROUNDS / 100);
});
