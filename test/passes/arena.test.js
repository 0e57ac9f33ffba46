import { assertClose } from '../support/compare.js';
import { withFreshInstance } from '../support/instance.js';
import { forSeeds } from '../operators/network/calls.js';
import { only, outcomeOf } from './compare.js';
import { randomGraph } from './random-graph.js';

let lw;
withFreshInstance((instance) => (lw = instance));

const LENGTH = 2 ** 18;

/** The memory of a plan, to the nearest whole tensor. Its two ports are left out. */
function tensorsHeldBy(build) {
  const before = lw.bytesInUse;
  const plan = lw.compile((g) => build(g, g.input([LENGTH])), { skip: ['fuse-elementwise'] });
  const held = lw.bytesInUse - before;
  plan.dispose();
  expect(lw.bytesInUse).toBe(before);
  return Math.round(held / (4 * LENGTH)) - 2;
}

const repeat = (count, step, first) => Array.from({ length: count }).reduce(step, first);

test('a chain of any length takes turns between two tensors', () => {
  expect(tensorsHeldBy((g, x) => repeat(40, (y) => g.mul(y, 2), x))).toBeLessThanOrEqual(2);
});

test('residual blocks need three', () => {
  const blocks = (g, x) => repeat(20, (y) => g.sub(y, g.mul(g.mul(y, 2), 3)), x);
  expect(tensorsHeldBy(blocks)).toBeLessThanOrEqual(3);
});

test('values that are needed together each keep their own', () => {
  const branches = (g, x) =>
    [1, 2, 3, 4, 5, 6].map((factor) => g.mul(x, factor)).reduce((a, b) => g.sub(a, b));
  expect(tensorsHeldBy(branches)).toBe(6);
});

test('smaller values leave the largest its room', () => {
  // Sizes 1, 2 and 4. In the order of their making they would lie end to end, and take 7.
  function expanding(g, x) {
    const parts = g.split(g.tile(g.tile(g.mul(x, 2), [2]), [2]), 4, { axis: 0 });
    return g.sub(parts[0], parts[3]);
  }
  expect(tensorsHeldBy(expanding)).toBe(6);
});

test('reshapes and values that nothing reads take no room', () => {
  function build(g, x) {
    g.mul(g.mul(x, 2), 2);
    return g.reshape(g.mul(g.reshape(x, [4, -1]), 2), [-1, 8]);
  }
  expect(tensorsHeldBy(build)).toBe(0);
});

test('sharing changes no result of a random network', () =>
  forSeeds(120, (seed) => {
    const { call, inputs } = randomGraph(seed);
    // Outputs never share memory, so this makes every value one.
    function keepingEverything(g, ...values) {
      const made = [];
      const record =
        (method) =>
        (...given) =>
          made[made.push(method(...given)) - 1];
      const recorder = Object.fromEntries(
        Object.entries(g).map(([name, method]) => [name, record(method)]),
      );
      return [...call(recorder, ...values), ...made.flat()];
    }
    const [shared, apart] = [call, keepingEverything].map(
      (each) => outcomeOf(lw, each, inputs, only()).results,
    );
    shared.forEach((result, index) => assertClose(result, apart[index], `output ${index}`));
  }));
