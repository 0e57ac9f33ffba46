import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import { jest } from '@jest/globals';
import { load, supportedBuilds } from 'lanewise';
import { mediaPipeModels } from '../../../bench/models/files.js';
import { inProject } from '../../../js/scripts/paths.js';
import { BROWSERS } from '../../../js/web/browsers.js';
import { ISOLATED } from '../../../js/web/server.js';
import { buildSite } from '../../../js/web/site.js';
import { describeReportingPages, STRICT, withServer } from '../../support/browser.js';
import { withHandover, withWorkers } from './handover.js';
import { thrownBy } from '../../support/instance.js';
import { outputIn } from '../../support/processes.js';
import { randomTensor } from '../../support/random.js';
import * as checks from './checks.js';

const MODEL = mediaPipeModels().find((path) => basename(path) === 'selfie_segmentation.tflite');
const x = randomTensor([1, 128, 128, 64], 1);
const pool = (lw) => lw.maxpool(x, { window: 5, strides: 1 }).data;

const twice = (reason) =>
  Array(2).fill(`worker-failed: ${reason}; dispose of this lanewise instance and load another`);
const OUTCOMES_OF_TROUBLE = {
  trap: twice('a worker trapped'),
  stall: twice('a worker made no progress for 10000 ms'),
  threadsWith256MiB: { threads: 2 },
  threadsWithNoSharedMemory: {
    threads: 1,
    why: 'the engine refused even 256 MiB of shared memory',
  },
};

const instances = [];
const loadForTest = async (options) => instances[instances.push(await load(options)) - 1];
afterEach(() => {
  jest.restoreAllMocks();
  for (const lw of instances.splice(0)) lw.dispose();
});

describe('threads change no bit', () => {
  test.each([
    ['nhwc', 'float32', 3],
    ['nchw', 'float32', 2],
    ['nhwc', 'float16', 2],
    ['nchw', 'float16', 5],
  ])('of any operator on %s %s, with %i', (layout, dtype, threads) =>
    checks.checkOperators(load, { threads }, layout, dtype),
  );

  test('of the channels beside one whose Winograd sums overflow', async () => {
    const [image, filter] = [randomTensor([1, 8, 8, 128], 1), randomTensor([3, 3, 128, 128], 2)];
    filter.data[0] = 3e38;
    const convolve = (lw) => lw.conv(image, filter, { padding: 1, algorithm: 'winograd' }).data;
    const [one, two] = [await loadForTest(), await loadForTest({ threads: 2 })];
    expect(convolve(two)).toEqual(convolve(one));
  });

  test('of the outputs that Winograd leaves to direct convolution', async () => {
    const [image, filter] = [randomTensor([1, 45, 50, 32], 1), randomTensor([3, 3, 32, 37], 2)];
    for (let i = 0; i < image.data.length; i += 1777) image.data[i] *= i % 97;
    const convolve = (lw) => lw.conv(image, filter, { padding: 1, algorithm: 'winograd' }).data;
    const [one, five] = [await loadForTest(), await loadForTest({ threads: 5 })];
    expect(convolve(five)).toEqual(convolve(one));
  });

  test.each(supportedBuilds().slice(0, -1))('of a network on the %s build', (build) =>
    checks.checkNetwork(load, { build, threads: 2 }, readFileSync(MODEL)),
  );

  test.each(mediaPipeModels().map((path) => [basename(path), path]))('of %s', (_, path) =>
    checks.checkNetwork(load, { threads: 4 }, readFileSync(path)),
  );

  test('while memory grows', () => checks.checkGrowth(load));

  test('over many short jobs, which workers join late or not at all', async () => {
    const [one, many] = [await loadForTest(), await loadForTest({ threads: 4 })];
    const chain = (lw) =>
      lw.compile((g) => {
        let y = g.input([1, 32, 32, 32]);
        for (let seed = 0; seed < 40; seed++) {
          y = g.dwconv(y, randomTensor([3, 3, 32, 1], seed), { padding: 'same' });
        }
        return y;
      });
    const inputs = [1, 2].map((seed) => randomTensor([1, 32, 32, 32], seed));
    const bytesOf = (plan, turn) => Buffer.from(plan.run(inputs[turn % 2])[0].data.buffer);
    const [reference, plan] = [chain(one), chain(many)];
    const expected = [0, 1].map((turn) => bytesOf(reference, turn));
    withWorkers(() => plan.invoke(), 40);
    const turns = Array.from({ length: 300 }, (_, turn) => turn);
    expect(turns.filter((turn) => !bytesOf(plan, turn).equals(expected[turn % 2]))).toEqual([]);
  });
});

describe('load', () => {
  const file = inProject(`dist/lanewise-${supportedBuilds()[0]}.wasm`);

  test.each([
    ["'auto'", () => ({ threads: 'auto' }), Math.min(availableParallelism(), 8), undefined],
    ['the scalar build', () => ({ threads: 2, build: 'scalar' }), 1, /scalar build/],
    ['a path', () => ({ threads: 2, wasm: file }), 2, undefined],
    ['bytes', () => ({ threads: 2, wasm: readFileSync(file) }), 2, undefined],
    [
      'a module',
      () => ({ threads: 2, wasm: new WebAssembly.Module(readFileSync(file)) }),
      1,
      /unshared/,
    ],
    ['one', () => ({ threads: 1, build: 'scalar' }), 1, undefined],
    ['too many', () => ({ threads: 65 }), 64, /at most 64/],
  ])('says how many threads it has, and why, given %s', async (_, options, threads, why) => {
    const lw = await loadForTest(options());
    const pair = { data: Float32Array.of(1, 4), shape: [1, 1, 2, 1] };
    expect([lw.threads, ...lw.maxpool(pair, { window: [1, 2] }).data]).toEqual([threads, 4]);
    expect(lw.whyFewerThreads).toEqual(why && expect.stringMatching(why));
  });

  test('keeps clear of the memory that a late worker may yet write to', async () => {
    jest
      .spyOn(globalThis, 'setTimeout')
      .mockImplementationOnce((expire, _, given) => expire(given));
    const lw = await loadForTest({ threads: 2 });
    const plan = lw.compile((g) => g.input([1]));
    const kind = plan.inputs[0].read(({ buffer }) => buffer[Symbol.toStringTag]);
    expect([lw.threads, kind]).toEqual([1, 'ArrayBuffer']);
    expect(lw.whyFewerThreads).toMatch(/not ready in 10000 ms/);
  });
});

describe('trouble', () => {
  test('gives an error or fewer threads', async () => {
    expect(await checks.outcomesOfTrouble(load)).toEqual(OUTCOMES_OF_TROUBLE);
  });

  test('is a stall once workerTimeout has passed on the real clock', async () => {
    const lw = await loadForTest({ threads: 2, workerTimeout: 30 });
    const error = thrownBy(() =>
      withHandover(
        () => {},
        () => pool(lw),
      ),
    );
    expect([error.code, error.message]).toEqual(['worker-failed', expect.stringMatching(/30 ms/)]);
    expect(lw.bytesInUse).toBe(0);
    expect(pool(await loadForTest({ threads: 2 }))).toHaveLength(124 * 124 * 64);
  });

  test.each([
    // The caller's own part took a minute, and a worker takes half a minute more.
    ['a long job', (look) => (look === 0 ? 0 : 60_000 + 15 * look), 2000],
    ['an hour in which the process was suspended', (look) => (look < 5 ? 0 : 3.6e6), 10],
  ])('is not %s', async (_, timeAt, lastLook) => {
    const lw = await loadForTest({ threads: 2 });
    const expected = Buffer.from(pool(lw).buffer);
    let looks = 0;
    let letWorkerJoin;
    function tick() {
      if (looks === lastLook) letWorkerJoin();
      return timeAt(Math.min(looks++, lastLook));
    }
    const job = () =>
      withHandover(
        (publish) => (letWorkerJoin = publish),
        () => pool(lw),
      );
    expect(Buffer.from(checks.withClock(tick, job).buffer).equals(expected)).toBe(true);
    expect(looks).toBeGreaterThan(lastLook);
  });

  test('on the calling thread ends the instance too, as workers may still be at the job', async () => {
    const { instantiate } = WebAssembly;
    jest.spyOn(WebAssembly, 'instantiate').mockImplementation(async (...given) => {
      const { exports } = await instantiate(...given);
      return { exports: { ...exports, work: () => exports.work(0) } };
    });
    const lw = await loadForTest({ threads: 2 });
    expect(thrownBy(() => pool(lw)).message).toMatch(/calling thread trapped \(RuntimeError/);
    expect(thrownBy(() => lw.compile((g) => g.input([1]))).code).toBe('worker-failed');
  });
});

describe('in a process of its own, workers', () => {
  const outputOf = (body) => {
    const program = `import { setTimeout } from 'node:timers/promises';
      import { load } from 'lanewise';
      const workers = [];
      process.on('worker', (worker) => workers.push(worker));
      const running = () => workers.filter(({ threadId }) => threadId > 0).length;
      let lw = await load({ threads: 3 });
      lw.maxpool({ data: new Float32Array(2 ** 20), shape: [1, 128, 128, 64] }, { window: 5, strides: 1 });
      ${body}`;
    const flags = ['--expose-gc', '--input-type=module'];
    return outputIn(inProject(), [process.execPath, ...flags, '-e', program]).trim();
  };

  test('fall asleep when idle, and do not keep Node alive', () => {
    // A worker that kept spinning would use most of any half second.
    const body = `let least = Infinity;
      for (let turn = 0; turn < 10 && least > 10_000; turn++) {
        const before = process.cpuUsage();
        await setTimeout(500);
        const { user, system } = process.cpuUsage(before);
        least = Math.min(least, user + system);
      }
      console.log(running(), least <= 10_000);`;
    expect(outputOf(body)).toBe('2 true');
  });

  test.each([
    ['is disposed of', 'lw.dispose()'],
    ['is collected', 'lw = undefined'],
  ])('end when the instance %s', (_, letGo) => {
    const body = `const before = running();
      ${letGo};
      for (let turn = 0; turn < 200 && running() > 0; turn++) await setTimeout(50, gc());
      console.log(before, running());`;
    expect(outputOf(body)).toBe('2 0');
  });
});

let site;
for (const browser of BROWSERS) {
  describeReportingPages(browser, `in an isolated ${browser} page`, (reportAt) => {
    beforeAll(async () => {
      const files = { 'index.html': 'test/api/threads/page.html', model: MODEL };
      site ??= await buildSite('threads', 'test/api/threads/page.js', files);
    });

    test.each([
      ['the main thread', ''],
      ['a worker', '?in-worker'],
    ])('threads pass every check from %s', (_, query) =>
      withServer(site, { ...ISOLATED, ...STRICT }, async ({ url }) => {
        expect(await reportAt(url + query)).toEqual(OUTCOMES_OF_TROUBLE);
      }),
    );
  });
}
