import { forSeeds } from '../operators/network/calls.js';
import { withFreshInstance } from '../support/instance.js';
import { randomTensor } from '../support/random.js';
import { only, outcomeOf, tensorsOf } from './compare.js';
import { randomGraph } from './random-graph.js';

let lw;
withFreshInstance((instance) => (lw = instance));

// This pass cannot be left out, so a network is compared with one that has more outputs.
const inputs = tensorsOf([1, 8, 8, 4], [1, 8, 8, 4]);
const outcome = (call) => outcomeOf(lw, call, inputs, only());

test.each([
  ['a value that nothing reads', (g, x) => (g.softmax(x), g.abs(x)), ['abs']],
  ['a branch whose end nothing reads', (g, x) => (g.neg(g.exp(g.sin(x))), g.abs(x)), ['abs']],
  ['the readers of an output', (g, x, _, y = g.abs(x)) => (g.neg(y), y), ['abs']],
  ['the parts of a split that nothing reads', (g, x) => g.split(x, 4)[2], ['slice']],
  ['all that an unused input leads to', (g, x, y) => (g.exp(y), g.abs(x)), ['abs']],
])('drops %s', (_, call, steps) => expect(outcome(call).steps).toEqual(steps));

test('keeps a value that a dropped node reads too', () => {
  const call = (g, x, _, y = g.abs(x)) => (g.exp(y), g.neg(y));
  const { steps, results } = outcome(call);
  expect(steps).toEqual(['abs', 'neg']);
  expect([...results[0].data]).toEqual([...inputs[0].data].map((value) => -Math.abs(value)));
});

test('holds no memory for the weights or the result of a dropped layer', () => {
  const filter = randomTensor([3, 3, 4, 4096], 1);
  const extra = outcome((g, x) => (g.conv(x, filter), g.abs(x))).bytes;
  expect(extra - outcome((g, x) => g.abs(x)).bytes).toBeLessThan(filter.data.byteLength / 50);
});

test('a profile has the shape and time of each step that runs, and of no other', () => {
  const plan = lw.compile((g) => {
    const x = g.input([1, 8, 8, 4]);
    g.softmax(x);
    return g.mul(g.reshape(g.maxpool(x, { window: 2 }), [-1]), 2);
  });
  const milliseconds = expect.any(Number);
  expect(plan.profile()).toEqual([
    { name: 'maxpool', shape: [1, 4, 4, 4], milliseconds },
    { name: 'mul', shape: [64], milliseconds },
  ]);
});

test('an output of a random network is the same without the others, in no more steps', () => {
  const COUNT = 120;
  let pruned = 0;
  forSeeds(COUNT, (seed) => {
    const { call, inputs } = randomGraph(seed);
    const [whole, part] = [call, (...given) => call(...given).at(-1)].map((each) =>
      outcomeOf(lw, each, inputs, only()),
    );
    expect(
      Buffer.from(part.results[0].data.buffer).equals(
        Buffer.from(whole.results.at(-1).data.buffer),
      ),
    ).toBe(true);
    expect(part.steps.length).toBeLessThanOrEqual(whole.steps.length);
    if (part.steps.length < whole.steps.length) pruned++;
  });
  expect(pruned).toBeGreaterThan(COUNT / 3);
});
