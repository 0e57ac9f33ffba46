// Checks of half floats that run in Node and in a browser. Each takes loaded instances and the class
// that holds the halves, Uint16Array or Float16Array, and throws at the first wrong element.
import fc from 'fast-check';
import { load, supportedBuilds } from 'lanewise';
import { assertClose } from '../support/compare.js';
import { PROPERTY_SEED } from '../conformance/check.js';
import { makeJob, runJob } from '../conformance/cases/jobs.js';
import { CALLS, Draw, forSeeds, runCall } from './network/calls.js';
import { toHalves, widened } from './network/half-bits.js';
import { operators } from '../conformance/cases/operators/index.js';
import { reference } from '../conformance/reference/reference.js';

// Jest's sandbox makes each look-up of a global slow, so hot loops use these copies.
const { Float32Array, Uint16Array, Uint32Array } = globalThis;
const { abs, floor, log2, max, sign } = Math;
const { isNaN, POSITIVE_INFINITY: INFINITY } = Number;

/** The nearest half float, ties to even, which is how adding 2^52 rounds. */
function nearestHalf(value) {
  if (abs(value) >= 65520) return sign(value) * INFINITY;
  const unit = 2 ** (max(floor(log2(abs(value))), -14) - 10);
  return sign(value) * (abs(value) / unit + 2 ** 52 - 2 ** 52) * unit;
}

/** Only a Uint16Array needs its dtype to be named. */
const heldIn = (Halves, { data, shape }) => ({
  data: new Halves(data.buffer),
  shape,
  dtype: Halves === Uint16Array ? 'float16' : undefined,
});

const bitsOf = ({ data, shape }) => ({ data: new Uint16Array(data.buffer), shape });

function assertHeldIn(Class, { data, dtype }, label) {
  if (data.constructor === Class && dtype === (Class === Float32Array ? 'float32' : 'float16'))
    return;
  throw new Error(`${label}: the result is ${dtype} in a ${data.constructor.name}`);
}

/** Rounding keeps order, so a sum within its bound is stored between the bound's rounded ends. */
function roundedOnce({ data, shape, tolerance }) {
  const [least, most] = [-1, 1].map((side) =>
    data.map((value, i) => nearestHalf(value + side * tolerance[i])),
  );
  return {
    shape,
    data: least.map((value, i) => (value + most[i]) / 2),
    tolerance: least.map((value, i) => (most[i] - value) / 2 || 0),
  };
}

function checkMixedTypes(instances, Halves, spec, halved) {
  const { op, input, filter, options } = makeJob(spec);
  const bias = options.bias && { data: options.bias, shape: [options.bias.length] };
  const stored = [input, filter, bias].map((tensor, i) =>
    tensor && halved[i] ? toHalves(tensor) : tensor,
  );
  const jobOf = (convert) => {
    const [input, filter, bias] = stored.map((tensor) =>
      tensor?.dtype ? convert(tensor) : tensor,
    );
    return { op, input, filter, options: bias ? { ...options, bias: bias.data } : options };
  };
  const exact = runJob(reference, jobOf(widened));
  const expected = halved[0] ? roundedOnce(exact) : exact;
  const job = jobOf((tensor) => heldIn(Halves, tensor));
  for (const lw of instances) {
    const { shape, dtype } = stored[0];
    const plan = lw.compile((g) => runJob(g, { ...job, input: g.input(shape, { dtype }) }));
    for (const result of [runJob(lw, job), plan.run(job.input)[0]]) {
      assertHeldIn(job.input.data.constructor, result, lw.build);
      assertClose(widened(result), expected, lw.build);
    }
    plan.dispose();
  }
}

const windowChecks = operators.map(({ op, arbitrary }) => [
  `${op} takes halves or floats as each tensor, and rounds once`,
  (instances, Halves, numRuns) => {
    const halved = fc.tuple(fc.constantFrom(true, true, false), fc.boolean(), fc.boolean());
    const check = (spec, choice) => checkMixedTypes(instances, Halves, spec, choice);
    const settings = { seed: PROPERTY_SEED, numRuns, includeErrorInReport: true };
    fc.assert(fc.property(arbitrary, halved, check), settings);
  },
]);

const SHAPE = [1, 1, 1, 2 ** 16];
const everyHalf = (distance = 0) => ({
  data: new Uint16Array(2 ** 16).map((_, bits) => bits + distance),
  shape: SHAPE,
  dtype: 'float16',
});
const zeros = { data: new Float32Array(2 ** 16), shape: SHAPE };

/** Gives the bias back, in the element type of `input`. */
const biasAs = (lw, input, bias) => lw.dwconv(input, zeros, { filterLayout: 'ohwi', bias });

/** Every half, the tie above each, the floats beside that, and values far out of range. */
function floatsToRound() {
  const [values, next] = [0, 1].map((distance) => widened(everyHalf(distance)).data);
  const ties = values.map((value, i) =>
    abs(next[i]) === INFINITY ? sign(value) * 65520 : (value + next[i]) / 2,
  );
  const beside = (step) =>
    new Float32Array(new Uint32Array(ties.buffer).map((x) => x + step).buffer);
  const scaled = (factor) => values.map((value) => value * factor);
  return [values, ties, beside(-1), beside(1), scaled(2 ** 20), scaled(2 ** -30)];
}

export const HALF_CHECKS = {
  ...Object.fromEntries(windowChecks),

  'every half widens exactly'(instances, Halves) {
    const { data } = heldIn(Halves, everyHalf());
    const expected = widened(everyHalf());
    for (const lw of instances) assertClose(biasAs(lw, zeros, data), expected, lw.build);
  },

  'floats at and around every half narrow to the nearest, ties to even'(instances, Halves) {
    const input = heldIn(Halves, { data: new Uint16Array(2 ** 16), shape: SHAPE });
    for (const floats of floatsToRound()) {
      const expected = { data: floats.map(nearestHalf), shape: SHAPE };
      for (const lw of instances)
        assertClose(widened(biasAs(lw, input, floats)), expected, lw.build);
    }
  },

  'every half but NaN keeps its bits on the way to a float and back'(instances, Halves) {
    const tolerance = widened(everyHalf()).data.map((value) => (isNaN(value) ? INFINITY : 0));
    for (const lw of instances) {
      const plan = lw.compile((g) => g.concat([g.input(SHAPE, { dtype: 'float16' })]));
      const [result] = plan.run(heldIn(Halves, everyHalf()));
      assertClose(bitsOf(result), { ...everyHalf(), tolerance }, lw.build);
      plan.dispose();
    }
  },

  'max pooling orders every half'(instances, Halves) {
    for (const distance of [1, 0x8000, 12345]) {
      const pair = [everyHalf(), everyHalf(distance)];
      const data = new Uint16Array(2 ** 17);
      pair.forEach((halves, i) => data.set(halves.data, i * 2 ** 16));
      const input = heldIn(Halves, { data, shape: SHAPE.with(2, 2) });
      const [a, b] = pair.map((halves) => widened(halves).data);
      const expected = { data: a.map((value, i) => max(value, b[i])), shape: SHAPE };
      for (const lw of instances)
        assertClose(widened(lw.maxpool(input, { window: [1, 2] })), expected, lw.build);
    }
  },

  'sums are kept in float32, past what a half holds'(instances, Halves) {
    const row = (...values) => ({ data: Float32Array.from(values), shape: [1, 1, 3, 1] });
    const ones = { ...row(1, 1, 1), shape: [1, 3, 1, 1] };
    for (const [input, sum] of [
      [row(2048, 1, 1), 2050],
      [row(60000, 60000, -60000), 60000],
      [row(60000, 60000, 0), INFINITY],
    ]) {
      for (const lw of instances) {
        for (const op of ['dwconv', 'conv']) {
          const result = lw[op](heldIn(Halves, toHalves(input)), ones, { filterLayout: 'hwio' });
          assertClose(widened(result), { data: [sum], shape: [1, 1, 1, 1] }, `${lw.build} ${op}`);
        }
      }
    }
  },

  'a network operator gives the rounded result of the same call on floats'(instances, Halves) {
    for (const [name, drawCall] of Object.entries(CALLS)) {
      forSeeds(5, (seed) => {
        const draw = new Draw(seed, { isHalf: true });
        const call = drawCall(draw);
        const inputs = draw.inputs.map((x) => ({ ...heldIn(Halves, x), dtype: 'float16' }));
        for (const lw of instances) {
          const [floats] = runCall(lw, call, draw.inputs.map(widened)).results;
          const [result] = runCall(lw, call, inputs).results;
          assertHeldIn(Halves, result, `${lw.build} ${name}`);
          const expected = { ...floats, data: floats.data.map(nearestHalf) };
          assertClose(widened(result), expected, `${lw.build} ${name}`);
        }
      });
    }
  },

  'ports write, lend and read halves, and take pixels'(instances, Halves) {
    const shape = [1, 1, 64, 4];
    const levels = Uint8Array.from({ length: 256 }, (_, level) => level);
    const expected = { shape, data: Float32Array.from(levels, (x) => nearestHalf(x / 255)) };
    const { data } = heldIn(Halves, toHalves(expected));
    for (const lw of instances) {
      const plan = lw.compile((g) =>
        g.maxpool(g.input(shape, { dtype: 'float16' }), { window: 1 }),
      );
      const [[input], [output]] = [plan.inputs, plan.outputs];
      for (const write of [
        () => input.write(data),
        () => input.write((view) => view.set(data)),
        () => input.writePixels(levels),
      ]) {
        input.write(new Halves(256));
        write();
        plan.invoke();
        const lent = output.read((view) => view.slice());
        for (const copy of [output.read(), output.read(new Halves(256)), lent]) {
          const result = { data: copy, shape, dtype: output.dtype };
          assertHeldIn(Halves, result, lw.build);
          assertClose(widened(result), expected, lw.build);
        }
      }
      // Whichever kind was written, the other one reads the same halves.
      const bits = { data: output.read(new Uint16Array(256)), shape };
      assertClose(bits, toHalves(expected), lw.build);
      plan.dispose();
    }
  },
};

/** For a page. Gives the builds that passed, and the floats that the engine rounds otherwise. */
export async function checkFloat16Array(runs) {
  const instances = await Promise.all(supportedBuilds().map((build) => load({ build })));
  for (const check of Object.values(HALF_CHECKS)) check(instances, globalThis.Float16Array, runs);
  const differs = (value) => !Object.is(nearestHalf(value), Math.f16round(value));
  return {
    builds: instances.map((lw) => lw.build),
    misrounded: floatsToRound().flatMap((floats) => [...floats.filter(differs)]),
  };
}
