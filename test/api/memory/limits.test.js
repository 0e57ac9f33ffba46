// The two ends of memory: an instance that has run out, and addresses with their top bit set.
import assert from 'node:assert/strict';
import { jest } from '@jest/globals';
import { load } from 'lanewise';
import { workloads } from './workloads.js';

const identity = (lw, length) => lw.compile((g) => g.input([length]));

/** A plan with one large block, which is never run, so that its pages are never touched. */
const reserving = (gibibytes) => (g) => {
  const x = g.input([1, 1, 1, 1]);
  const size = [2 ** 13 * gibibytes, 2 ** 14];
  const halves = [0, 1].map(() => g.resize(x, { size }));
  return halves.map((half) => g.mean(half));
};

/** Gives undefined if memory was short, which must be said clearly and must leak nothing. */
function unlessShort(lw, action) {
  const before = lw.bytesInUse;
  try {
    return action();
  } catch (error) {
    assert.deepEqual([error.name, error.code], ['RangeError', 'out-of-memory'], error);
    assert.match(error.message, /out of memory/);
    assert.equal(lw.bytesInUse, before);
    return undefined;
  }
}

describe('with memory running out at every point in turn', () => {
  const PAGES = 3;
  // A plan's two ports of this many floats are a unit of the allocator each.
  const STEP = 16;

  async function loadSmall() {
    const { Memory } = WebAssembly;
    const small = (limits) => new Memory({ ...limits, maximum: PAGES });
    const spy = jest.spyOn(WebAssembly, 'Memory').mockImplementation(small);
    return load().finally(() => spy.mockRestore());
  }

  test.each(workloads(6))('%s is refused cleanly, until it fits', async (_, work) => {
    const lw = await loadSmall();
    const expected = work(lw);
    let [refusals, result] = [0, undefined];
    for (let length = (PAGES * 2 ** 16) / 8; result === undefined; length -= STEP) {
      const ballast = unlessShort(lw, () => identity(lw, length));
      if (!ballast) continue;
      result = unlessShort(lw, () => work(lw));
      if (result === undefined) refusals++;
      ballast.dispose();
    }
    expect(refusals).toBeGreaterThan(10);
    assert.deepEqual(result, expected);
    expect(lw.bytesInUse).toBe(0);
  });
});

test('memory that was freed is used for a larger block', async () => {
  const lw = await load();
  const probe = identity(lw, 1);
  for (const gibibytes of [2.25, 2.5, 3]) lw.compile(reserving(gibibytes)).dispose();
  expect(probe.inputs[0].read((view) => view.buffer.byteLength) / 2 ** 30).toBeCloseTo(3, 2);
});

test('memory grows in few steps, and never by much more than is needed', async () => {
  const lw = await load();
  const plans = [];
  const sizes = new Set();
  while (lw.bytesInUse < 2 ** 26) {
    plans.push(identity(lw, 2 ** 14));
    sizes.add(plans[0].inputs[0].read((view) => view.buffer.byteLength));
  }
  expect(sizes.size).toBeLessThan(plans.length / 8);
  expect(Math.max(...sizes) / lw.bytesInUse).toBeLessThan(1.15);
});

describe.each([
  [2, 1],
  [2, 2],
  [3.75, 2],
])('above %d GiB, on %d threads', (gibibytes, threads) => {
  let low, high, held;

  beforeAll(async () => {
    [low, high] = await Promise.all([load(), load({ threads })]);
    held = [high.compile(reserving(gibibytes))];
    // Small plans fill the gaps that are left below.
    const addressOf = (plan) => plan.inputs[0].read((view) => view.byteOffset);
    for (let inARow = 0; inARow < 100;) {
      held.push(identity(high, 1));
      inARow = addressOf(held.at(-1)) > gibibytes * 2 ** 30 ? inARow + 1 : 0;
      assert(held.length < 2000, 'the addresses stay low');
    }
    expect(high.threads).toBe(threads);
  });
  afterAll(() => [low, high].forEach((lw) => lw.dispose()));

  // Large enough to be split over threads.
  test.each(workloads(160))('%s gives the same result', (_, work) =>
    assert.deepEqual(work(high), work(low)),
  );

  test('a refusal has its message, and a profile its names', () => {
    const pool = (window) => high.compile((g) => g.maxpool(g.input([1, 2, 2, 1]), { window }));
    expect(() => pool(3)).toThrow(/window spans 3 cells/);
    expect(pool(2).profile()).toMatchObject([{ name: 'maxpool', shape: [1, 1, 1, 1] }]);
    expect(high.bytesInUse).toBeGreaterThan(gibibytes * 2 ** 30);
  });

  test('a block that would end past 4 GiB is refused', () =>
    expect(unlessShort(high, () => high.compile(reserving(2.5)))).toBeUndefined());
});
