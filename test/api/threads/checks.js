// Checks of threads that use neither Jest nor Node, so they also run in pages and their workers.
// Each takes `load`, and throws at the first fault.
import { compileTflite } from 'lanewise/tflite';
import { withHandover, withWorkers } from './handover.js';
import { toHalves } from '../../operators/network/half-bits.js';
import { randomTensor } from '../../support/random.js';
import { shapeIn } from '../../conformance/reference/geometry.js';

// Large enough for every operator to be split, and odd so that no split is even.
const SIZE = { n: 2, h: 83, w: 101, c: 76 };
const { c } = SIZE;
const weights = (...shape) => randomTensor(shape, 7);
const bias = weights(c).data;

const filtering = (op, shape, options) => (g, x, layout) =>
  g[op](x, weights(...shape), { layout, filterLayout: 'hwio', padding: 'same', ...options });
const pooling = (op, options) => (g, x, layout) =>
  g[op](x, { layout, padding: 'same', ...options });

const WINDOW_CALLS = {
  'dwconv 3x3': filtering('dwconv', [3, 3, c, 1], { bias, activation: 'relu6' }),
  'dwconv 5x5/2, multiplied': filtering('dwconv', [5, 5, c, 2], { strides: 2 }),
  'dwconv, dilated': filtering('dwconv', [3, 3, c, 1], { dilations: 2, activation: 'hardswish' }),
  'conv 1x1': filtering('conv', [1, 1, c, 21]),
  'conv 3x3/2': filtering('conv', [3, 3, c, 9], { strides: 2 }),
  'conv, grouped': filtering('conv', [3, 3, c / 4, 8], { groups: 4 }),
  'conv, Winograd': filtering('conv', [3, 3, c, 12], { algorithm: 'winograd' }),
  maxpool: pooling('maxpool', { window: 3, strides: 2 }),
  avgpool: pooling('avgpool', { window: 5, strides: 1 }),
};

const NETWORK_CALLS = {
  add: (g, x) => g.add(x, x, { activation: 'relu' }),
  sub: (g, x) => g.sub(x, weights(x.shape[3])),
  mul: (g, x) => g.mul(x, 3),
  activate: (g, x) => g.activate(x, 'sigmoid'),
  prelu: (g, x) => g.prelu(x, weights(x.shape[3])),
  softmax: (g, x) => g.softmax(x),
  pad: (g, x) =>
    g.pad(
      x,
      x.shape.map((_, axis) => [axis, 1]),
      { value: 1 },
    ),
  concat: (g, x) => g.concat([x, x], { axis: 3 }),
  mean: (g, x, layout) => g.mean(x, { layout }),
  dense: (g, x) => g.dense(x, weights(11, x.shape[3]), { filterLayout: 'oi' }),
  convTranspose: filtering('convTranspose', [2, 2, 5, c], { strides: 2 }),
  depthToSpace: (g, x, layout) => g.depthToSpace(x, { layout, blockSize: 2 }),
  resize: (g, x, layout) => g.resize(x, { layout, size: [97, 120] }),
};

function assertSameBits(what, actual, expected) {
  const bitsOf = ({ data }) => new Uint16Array(data.buffer);
  const [found, wanted] = [bitsOf(actual), bitsOf(expected)];
  let at = 0;
  while (at < wanted.length && found[at] === wanted[at]) at++;
  if (at < found.length || at < wanted.length) {
    throw new Error(`${what} differs from one thread's result at byte ${2 * at}`);
  }
}

/** Lends `use` an instance with one thread and one with `threads`. */
async function withPair(load, options, use) {
  const [one, many] = [await load({ ...options, threads: 1 }), await load(options)];
  try {
    if (many.threads !== options.threads) throw new Error(`only ${many.threads} threads started`);
    return use(one, many);
  } finally {
    one.dispose();
    many.dispose();
  }
}

function runOnce(plan, ...inputs) {
  const results = plan.run(...inputs);
  plan.dispose();
  return results;
}

const image = (layout = 'nhwc') => randomTensor(shapeIn(layout, SIZE), 1);
const pooled = (lw, x) => lw.maxpool(x, { window: 5, strides: 1 });

export const checkOperators = (load, options, layout, dtype) =>
  withPair(load, options, (one, many) => {
    const x = dtype === 'float16' ? toHalves(image(layout)) : image(layout);
    for (const [name, call] of Object.entries({ ...WINDOW_CALLS, ...NETWORK_CALLS })) {
      const what = `${name} of ${layout} ${dtype}`;
      const build = (g) => {
        const input = g.input(x.shape, { layout, dtype });
        // The second job makes any plan worth waking the workers for.
        return [call(g, input, layout), WINDOW_CALLS['conv 1x1'](g, input, layout)];
      };
      const run = (lw) => runOnce(lw.compile(build), x)[0];
      try {
        assertSameBits(
          'it',
          withWorkers(() => run(many), 2),
          run(one),
        );
      } catch (cause) {
        throw new Error(`${what}: ${cause.message}`, { cause });
      }
    }
  });

export const checkNetwork = (load, options, file) =>
  withPair(load, options, (one, many) => {
    const [reference, plan] = [one, many].map((lw) => compileTflite(lw, file));
    const inputs = plan.inputs.map(({ shape }, seed) => randomTensor([...shape], seed));
    const expected = reference.run(...inputs);
    // The runs that are left alone have workers come and go as they will.
    const runs = [withWorkers(() => plan.run(...inputs)), plan.run(...inputs), plan.run(...inputs)];
    for (const results of runs) {
      results.forEach((result, i) => assertSameBits(`output ${i}`, result, expected[i]));
    }
  });

/** Each job lies in memory that did not exist when the workers did the one before. */
export const checkGrowth = (load) =>
  withPair(load, { threads: 3 }, (one, many) => {
    const x = image();
    const expected = pooled(one, x);
    const compile = () => many.compile((g) => pooled(g, g.input(x.shape)));
    const plans = [];
    for (let count = 1; count <= 6; count++) {
      plans.push(compile());
      const what = `plan ${count}`;
      assertSameBits(what, withWorkers(() => plans.at(-1).run(x))[0], expected);
    }
    assertSameBits('the first plan', withWorkers(() => plans[0].run(x))[0], expected);
  });

/** Runs `action` on a clock that `tick` sets at each look, and with no real sleep. */
export function withClock(tick, action) {
  const { wait } = Atomics;
  performance.now = tick;
  Atomics.wait = () => 'timed-out';
  try {
    return action();
  } finally {
    Atomics.wait = wait;
    delete performance.now;
  }
}

const FAULTS = {
  // The workers then call C's null function pointer.
  trap: (job) => withHandover((publish, control) => publish(control.fill(0)), job),
  // With no ticket left, the caller takes it that the workers have joined.
  stall(job) {
    let now = 0;
    return withClock(
      () => (now += 10),
      () => withHandover(() => {}, job),
    );
  },
};

/** Gives the errors of a job with the fault, and of the job after it. */
const errorsAfter = (load, fault) =>
  withPair(load, { threads: 2 }, (_, lw) => {
    const job = () => pooled(lw, image());
    return [() => FAULTS[fault](job), job].map((action) => {
      try {
        action();
        return 'no error';
      } catch ({ code, message }) {
        return `${code}: ${message}`;
      }
    });
  });

/** Loads while shared memories of over `pages` are refused, and gives the threads that it got. */
async function threadsWithin(load, pages) {
  const { Memory } = WebAssembly;
  WebAssembly.Memory = function (limits) {
    if (limits.shared && limits.maximum > pages) throw new RangeError('Out of memory');
    return new Memory(limits);
  };
  const lw = await load({ threads: 2 }).finally(() => (WebAssembly.Memory = Memory));
  const [one, x] = [await load(), image()];
  const job = () => pooled(lw, x);
  assertSameBits('maxpool', lw.threads > 1 ? withWorkers(job) : job(), pooled(one, x));
  for (const instance of [one, lw]) instance.dispose();
  return { threads: lw.threads, why: lw.whyFewerThreads };
}

export const outcomesOfTrouble = async (load) => ({
  trap: await errorsAfter(load, 'trap'),
  stall: await errorsAfter(load, 'stall'),
  threadsWith256MiB: await threadsWithin(load, 4096),
  threadsWithNoSharedMemory: await threadsWithin(load, 0),
});
