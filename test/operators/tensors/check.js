// Holds calls to the reference. A call is a function of a builder and of its input values.
import { afterAll, beforeAll, expect } from '@jest/globals';
import { load } from 'lanewise';
import { useEveryBuild } from '../../support/builds.js';
import { assertClose } from '../../support/compare.js';
import { Draw, forSeeds } from '../network/calls.js';
import { packed, unpacked } from './lists.js';
import { tensorReference } from './reference.js';

// Jest's sandbox makes each look-up of a global slow, so hot loops use these copies.
const { abs, fround } = Math;
const { isFinite, POSITIVE_INFINITY: INFINITY } = Number;

const FIRST_INFINITE_HALF = 65520;

/** Gives the results as the library does. */
export function run(lw, call, inputs, { asConstants = false } = {}) {
  const tensors = inputs.map(packed);
  const declare = (g, tensor) =>
    asConstants ? g.constant(tensor) : g.input(tensor.shape, { dtype: tensor.dtype });
  const plan = lw.compile((g) => call(g, ...tensors.map((tensor) => declare(g, tensor))));
  try {
    if (asConstants) return plan.run();
    // A first run on other values shows up whatever is not written afresh.
    plan.run(...tensors.map(({ data }) => data.toReversed()));
    return plan.run(...tensors);
  } finally {
    plan.dispose();
  }
}

/** Adds what storing a float does to it. */
function stored({ shape, dtype, values, errors }) {
  if (!dtype.startsWith('float')) return { shape, data: values };
  const isHalf = dtype === 'float16';
  const overflows = (value) =>
    isHalf ? abs(value) >= FIRST_INFINITE_HALF : !isFinite(fround(value));
  const data = values.map((value) => (overflows(value) ? value * INFINITY : value));
  const rounding = (value) => (isHalf ? abs(value) * 2 ** -11 + 2 ** -25 : 0);
  const tolerance = data.map((value, i) =>
    isFinite(value) ? (errors?.[i] ?? 0) + rounding(value) : 0,
  );
  return { shape, data, tolerance };
}

function assertMatch(results, expected, label) {
  expect(results.map(({ dtype }) => dtype)).toEqual(expected.map(({ dtype }) => dtype));
  results.map(unpacked).forEach(({ shape, values }, i) => {
    const wanted = stored(expected[i]);
    if (typeof values[0] === 'bigint') {
      expect(`${label} [${shape}] ${values}`).toBe(`${label} [${wanted.shape}] ${wanted.data}`);
    } else {
      assertClose({ shape, data: values }, wanted, label);
    }
  });
}

const bytesOf = ({ data }) => Buffer.from(data.buffer, data.byteOffset, data.byteLength);

export function useChecks() {
  const instances = useEveryBuild();
  let threaded;
  beforeAll(async () => void (threaded = await load({ threads: 2 })));
  afterAll(() => threaded.dispose());

  /** On every build, and once more with constants for inputs. */
  function check(call, ...inputs) {
    const expected = [call(tensorReference, ...inputs)].flat();
    for (const lw of instances) assertMatch(run(lw, call, inputs), expected, lw.build);
    assertMatch(run(instances[0], call, inputs, { asConstants: true }), expected, 'constants');
  }

  function checkThreads(call, ...inputs) {
    expect([threaded.build, threaded.threads]).toEqual([instances[0].build, 2]);
    const [alone, shared] = [instances[0], threaded].map((lw) =>
      run(lw, call, inputs).map(bytesOf),
    );
    expect(shared.map((bytes, i) => bytes.equals(alone[i]))).not.toContain(false);
  }

  return {
    instances,
    check,
    checkThreads,
    /** `make` gets a Draw, and gives a call and its inputs. */
    checkDraws: (count, make) => forSeeds(count, (seed) => check(...make(new Draw(seed)))),
    /** For tensors that are large enough to be split into tasks. */
    checkLarge(call, ...inputs) {
      assertMatch(
        run(threaded, call, inputs),
        [call(tensorReference, ...inputs)].flat(),
        'threads',
      );
      checkThreads(call, ...inputs);
    },
    /** The first result's values must be just these, the signs of zeros too. */
    expectValues(call, inputs, expected) {
      for (const lw of instances)
        expect(unpacked(run(lw, call, inputs)[0]).values).toEqual(expected);
    },
  };
}
