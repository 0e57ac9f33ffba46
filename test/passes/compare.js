// Runs a network with and without one pass, and shows what the pass made of it.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { load } from 'lanewise';
import { forSeeds } from '../operators/network/calls.js';
import { assertClose } from '../support/compare.js';
import { randomTensor } from '../support/random.js';
import { randomGraph } from './random-graph.js';

const { abs, max } = Math;
const { isFinite } = Number;

const OPTIONAL_PASSES = [
  'fold-constants',
  'recognise-activations',
  'recognise-norms',
  'channels-last',
  'fold-scales',
  'fold-padding',
  'fuse-elementwise',
  'in-place',
];

/** The options of `compile` that make these passes and no others. */
export const only = (...passes) => ({
  skip: OPTIONAL_PASSES.filter((pass) => !passes.includes(pass)),
});

// A rewrite can change the order of a sum, or the choice of algorithm.
const SHARE_OF_LARGEST = 1e-4;

/** Values here are near 1, so a result that is far smaller has lost its digits by cancelling. */
function toleranceFor(data) {
  let largest = 1;
  for (let i = 0; i < data.length; i++) if (isFinite(data[i])) largest = max(largest, abs(data[i]));
  return new Float32Array(data.length).fill(SHARE_OF_LARGEST * largest);
}

/** A profile repeats each step until its clock has moved on, so this gives it a fast one. */
function namesOfSteps(plan) {
  let time = 0;
  performance.now = () => (time += 1000);
  try {
    return plan.profile().map(({ name }) => name);
  } finally {
    delete performance.now;
  }
}

/** `call` gets a builder and a value for each tensor. The results follow a run that left NaN. */
export function outcomeOf(lw, call, inputs, options) {
  const before = lw.bytesInUse;
  const plan = lw.compile((g) => call(g, ...inputs.map(({ shape }) => g.input(shape))), options);
  const bytes = lw.bytesInUse - before;
  plan.run(...inputs.map(({ data }) => data.slice().fill(NaN)));
  const outcome = { results: plan.run(...inputs), steps: namesOfSteps(plan), bytes };
  plan.dispose();
  if (lw.bytesInUse !== before) throw new Error(`${lw.bytesInUse - before} bytes have leaked`);
  return outcome;
}

function assertSameResults(actual, expected, label) {
  for (const [index, { data, shape }] of expected.results.entries()) {
    const wanted = { data, shape, tolerance: toleranceFor(data) };
    assertClose(actual.results[index], wanted, `${label} (${actual.steps}), output ${index}`);
  }
}

/** Some operators take several steps in a row. */
export const withoutRepeats = (steps) => steps.filter((step, at) => step !== steps[at - 1]);

export const tensorsOf = (...shapes) => shapes.map((shape, at) => randomTensor(shape, at + 1));

/** The same with a NaN and both infinities in it. */
export const withSpecials = ({ data, shape }) => ({
  shape,
  data: data
    .with(1, NaN)
    .with(data.length >> 1, Infinity)
    .with(-2, -Infinity),
});

/** Gives a suite its checks of `pass`, on the best build unless `instances` are given. */
export function testing(pass, instances) {
  const own = {};
  beforeAll(async () => {
    [own.single, own.threaded] = await Promise.all([load(), load({ threads: 2 })]);
    expect(own.threaded.threads).toBe(2);
  });
  afterAll(() => Object.values(own).forEach((lw) => lw.dispose()));

  /** Checks that the pass changes no result, by itself or among all the others. */
  function compare(call, inputs, lw = own.single) {
    const [plain, alone, all] = [only(), only(pass), {}].map((options) =>
      outcomeOf(lw, call, inputs, options),
    );
    assertSameResults(alone, plain, `${lw.build}, ${pass} alone`);
    assertSameResults(all, plain, `${lw.build}, every pass`);
    return { plain, alone, all };
  }

  const compareEach = (call, inputs) =>
    (instances ?? [own.single]).map((lw) => compare(call, inputs, lw))[0];

  return {
    compare: compareEach,
    outcomeOf: (call, inputs) => outcomeOf(own.single, call, inputs, only(pass)),
    /** The steps that the pass leaves when it is the only one. */
    stepsOf: (call, inputs) => compareEach(call, inputs).alone.steps,
    expectNoChange(call, inputs) {
      const { plain, alone } = compareEach(call, inputs);
      expect(alone.steps).toEqual(plain.steps);
    },
    /** Half of each network's layers come from the family that `favours` names. */
    testRandomGraphs({
      favours,
      hasFired = (plain, alone) => `${plain.steps}` !== `${alone.steps}`,
    }) {
      const count = Number(process.env.RANDOM_GRAPHS ?? 120);
      test.each([
        ['small random networks', count, false],
        ['random networks that two threads share', Math.ceil(count / 20), true],
      ])('%s give the same results with it', (_, graphs, isLarge) => {
        let fired = 0;
        forSeeds(graphs, (seed) => {
          const { call, inputs } = randomGraph(seed, { favours, isLarge });
          const { plain, alone } = compare(call, inputs, isLarge ? own.threaded : own.single);
          if (hasFired(plain, alone)) fired++;
        });
        expect(fired).toBeGreaterThanOrEqual(graphs / 2);
      });
    },
  };
}
