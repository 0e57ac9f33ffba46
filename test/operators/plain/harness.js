import { afterAll, beforeAll } from '@jest/globals';
import { load } from 'lanewise';
import { useEveryBuild } from '../../support/builds.js';
import { assertClose } from '../../support/compare.js';
import { expectBadArgument, refusalOf } from '../../support/instance.js';
import { toHalves, widened } from '../network/half-bits.js';
import { Dice } from './tensors.js';

const ARRAYS = { float32: Float32Array, int8: Int8Array, int32: Int32Array };

/** A plain tensor as lanewise takes it. */
export function typed({ shape, dtype, data }) {
  if (dtype === 'float16') return toHalves({ shape, data });
  if (dtype === 'int64') return { shape, dtype, data: BigInt64Array.from(data, BigInt) };
  return { shape, dtype, data: (ARRAYS[dtype] ?? Uint8Array).from(data) };
}

const plain = (tensor) => ({
  shape: tensor.shape,
  data: Array.from(widened(tensor).data, Number),
});

/** Runs `call(builder, ...values)` twice, so that the second run meets what the first has left. */
export function run(lw, call, inputs) {
  const plan = lw.compile((g) =>
    call(g, ...inputs.map(({ shape, dtype }) => g.input(shape, { dtype }))),
  );
  try {
    plan.run(...inputs.map(({ data, ...rest }) => typed({ ...rest, data: data.toReversed() })));
    return plan.run(...inputs.map(typed));
  } finally {
    plan.dispose();
  }
}

/** Checks for a file's tests, against an object that has the builder's methods on plain tensors. */
export function useReference(reference) {
  const instances = useEveryBuild();
  let threaded;
  beforeAll(async () => void (threaded = await load({ threads: 2 })));
  afterAll(() => threaded.dispose());

  function check({ call, inputs, tolerance = 0 }, label = '') {
    const wanted = [call(reference, ...inputs)].flat();
    for (const lw of instances) {
      const results = run(lw, call, inputs);
      expect(results.map(({ dtype }) => dtype)).toEqual(wanted.map(({ dtype }) => dtype));
      wanted.forEach((expected, index) => {
        const allowed = { ...expected, tolerance: expected.data.map(() => tolerance) };
        assertClose(plain(results[index]), allowed, `${label} ${lw.build}, result ${index}`);
      });
    }
  }

  return {
    instances,
    check,
    checkSeeds(count, draw) {
      for (let seed = 1; seed <= count; seed++) check(draw(new Dice(seed)), `seed ${seed},`);
    },
    /** For a job that is large enough to be split. */
    checkThreads(job) {
      check(job);
      expect(threaded.threads).toBe(2);
      const alone = instances.find(({ build }) => build === threaded.build);
      const [one, two] = [alone, threaded].map((lw) => run(lw, job.call, job.inputs).map(plain));
      one.forEach((expected, index) => assertClose(two[index], expected, 'two threads'));
    },
    /** `build` gets the builder, and a function that makes an input. */
    expectRefused(build, ...mentions) {
      const [lw] = instances;
      const compile = () =>
        lw.compile((g) => build(g, (shape, dtype = 'float32') => g.input(shape, { dtype })));
      expectBadArgument(refusalOf(lw, compile), ...mentions);
    },
  };
}
