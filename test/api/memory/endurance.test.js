import { inProject } from '../../../js/scripts/paths.js';
import { outputIn } from '../../support/processes.js';

const PAGE = 2 ** 16;

test.each([
  [100_000, 'calls'],
  [10_000, 'plans'],
])('%d %s with changing shapes leave memory flat', (count, kind) => {
  const command = [
    process.execPath,
    '--expose-gc',
    // Compiled JavaScript would count as growth of the heap.
    '--no-opt',
    '--no-maglev',
    '--no-sparkplug',
    'test/api/memory/endurance.js',
    kind,
    `${count}`,
  ];
  const [first, ...later] = JSON.parse(outputIn(inProject(), command));
  expect(later).toHaveLength(9);
  for (const { bytesInUse, memory, heap } of later) {
    expect(bytesInUse).toBe(first.bytesInUse);
    // The first tenth starts with no plans alive.
    expect(memory).toBeLessThanOrEqual(first.memory + PAGE);
    expect(heap).toBeLessThan(first.heap + 8 * PAGE);
  }
});
