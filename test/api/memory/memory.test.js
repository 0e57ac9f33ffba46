import { setTimeout } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { describe, expect, test } from '@jest/globals';
import { refusalOf, withFreshInstance } from '../../support/instance.js';
import { compileJob, makeJob } from '../../conformance/cases/jobs.js';
import { operators } from '../../conformance/cases/operators/index.js';
import { elementCount, randomStream, randomTensor } from '../../support/random.js';
import { LAYOUTS } from '../../conformance/cases/sweeps.js';

let lw;
withFreshInstance((instance) => (lw = instance));

const x = { data: Float32Array.of(1, 4, 3, 2), shape: [1, 2, 2, 1] };
const compilePools = (...shapes) =>
  lw.compile((g) => shapes.map((shape) => g.maxpool(g.input(shape), { window: 2 })));

describe('garbage collection', () => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');

  /** Finalizers run some time after a collection, so this gives them a number of turns. */
  async function collectUntilInUse(bytes) {
    for (let turn = 0; turn < 100 && lw.bytesInUse !== bytes; turn++) {
      collect();
      await setTimeout(1);
    }
    expect(lw.bytesInUse).toBe(bytes);
  }

  test('frees a dropped plan, and a disposed one no second time', async () => {
    compilePools(x.shape).dispose();
    const kept = compilePools(x.shape);
    const before = lw.bytesInUse;
    compilePools([1, 64, 64, 8]);
    expect(lw.bytesInUse).toBeGreaterThan(before);
    await collectUntilInUse(before);
    expect(kept.run(x)[0].data[0]).toBe(4);
  });

  test('keeps a plan of which only a port is held', async () => {
    const port = (() => {
      const plan = compilePools(x.shape);
      plan.run(x);
      return plan.outputs[0];
    })();
    const before = lw.bytesInUse;
    compilePools([1, 64, 64, 8]);
    await collectUntilInUse(before);
    expect([...port.read()]).toEqual([4]);
  });
});

test.each(['maxpool', 'avgpool'])('%s of a whole image of halves widens it only once', (op) => {
  const shape = [1, 512, 512, 3];
  const before = lw.bytesInUse;
  const plan = lw.compile((g) => g[op](g.input(shape, { dtype: 'float16' }), { window: 512 }));
  expect(lw.bytesInUse - before).toBeLessThan((2 + 4) * elementCount(shape) + 2 ** 16);
  const THREE = 0x4200;
  const [{ data }] = plan.run(new Uint16Array(elementCount(shape)).fill(THREE));
  expect(data).toEqual(Uint16Array.of(THREE, THREE, THREE));
  plan.dispose();
});

describe.each(operators)('the scratch memory of $op', ({ toSpec, common }) => {
  const ALIGNMENT_BYTES = 256;

  function bytesBesideTensors(h, c, window) {
    const before = lw.bytesInUse;
    const plan = compileJob(lw, makeJob(toSpec({ n: 1, h, w: 32, c }, window, randomStream(1))));
    const ports = [...plan.inputs, ...plan.outputs];
    const tensorBytes = ports.reduce((sum, { shape }) => sum + 4 * elementCount(shape), 0);
    const bytes = lw.bytesInUse - before - tensorBytes;
    plan.dispose();
    return bytes;
  }

  test.each(LAYOUTS)("does not grow with the image's height in %s", (layout) => {
    for (const window of common) {
      for (const c of [3, 8]) {
        const [short, tall] = [1024, 4096].map((h) =>
          bytesBesideTensors(h, c, { ...window, layout }),
        );
        expect(short).toBeGreaterThanOrEqual(0);
        expect(tall).toBeLessThanOrEqual(short + ALIGNMENT_BYTES);
      }
    }
  });
});

describe('the memory limit refuses', () => {
  const GIB_AND_A_HALF = [1, 2 ** 14, 2 ** 13, 3];
  const filter = randomTensor([1, 1, 1, 1], 1);

  test.each([
    ['a tensor of 2 GiB', () => compilePools([1, 2 ** 15, 2 ** 14, 1])],
    [
      'tensors of over 4 GiB in all',
      () => compilePools(GIB_AND_A_HALF, GIB_AND_A_HALF, GIB_AND_A_HALF),
    ],
    ['a byte count that wraps at 32 bits', () => compilePools([1, 2 ** 15, 2 ** 15, 1])],
    ['an element count that wraps at 32 bits', () => compilePools([1, 2 ** 16, 2 ** 16, 1])],
    [
      'an element count that wraps at 64 bits',
      () => compilePools([2 ** 16, 2 ** 16, 2 ** 16, 2 ** 16]),
    ],
    ['a convolution padded past it', () => lw.dwconv(x, filter, { padding: 2 ** 15 - 1 })],
    ['a pooling padded past it', () => lw.maxpool(x, { window: 1, strides: 1, padding: 2 ** 14 })],
  ])('%s', (name, action) => {
    const error = refusalOf(lw, action);
    expect([error.name, error.code]).toEqual(['RangeError', 'out-of-memory']);
  });
});
