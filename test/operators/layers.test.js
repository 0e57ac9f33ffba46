import { run, typed, useReference } from './plain/harness.js';
import { layerReference } from './plain/layers.js';
import { Dice, tabulate } from './plain/tensors.js';

const { instances, check, checkSeeds, checkThreads, expectRefused } = useReference(layerReference);

const constant = (g, tensor) => (g === layerReference ? tensor : typed(tensor));
const drawLayout = (dice) => dice.pick('nchw', 'nhwc');

function resample(dice, shape, axis, taps) {
  const indices = { ...dice.indices(taps, shape.at(axis)), dtype: 'int32' };
  return {
    inputs: [dice.floats(shape), indices, dice.floats(taps)],
    call: (g, ...values) => g.resample(...values, { axis }),
    tolerance: 2e-6,
  };
}

/** Sixteenths put many samples exactly on, or halfway between, pixels. */
function gridSample(dice, [batch, height, width, channels], size, options) {
  const shape =
    options.layout === 'nchw' ? [batch, channels, height, width] : [batch, height, width, channels];
  const grid = tabulate([batch, ...size, 2], 'float32', () => {
    return dice.integer(-20, 20) / dice.pick(16, 16, 16, 2);
  });
  return {
    inputs: [dice.floats(shape), grid],
    call: (g, ...values) => g.gridSample(...values, options),
    tolerance: 2e-6,
  };
}

/** `has` says whether to give each optional input. */
function recurrent(dice, kind, [steps, batch, width, directions, units], has, flags = {}) {
  const rows = (kind === 'lstm' ? 4 : 3) * units;
  const some = (table) => Object.entries(table).filter(has);
  const biases = dice.flip()
    ? some({ bias: dice.floats([directions, 2 * rows]) })
    : some({
        bias: dice.floats([directions, rows]),
        recurrentBias: dice.floats([directions, rows]),
      });
  const computed = some({
    initialHiddenState: dice.floats([directions, batch, units]),
    lengths: tabulate([batch], dice.pick('int32', 'int64'), () =>
      dice.pick(steps, steps, dice.integer(-1, steps + 1)),
    ),
    ...(kind === 'lstm' && {
      initialCellState: dice.floats([directions, batch, units]),
      peepholeWeight: dice.floats([directions, 3 * units]),
    }),
  });
  const weights = [width, units].map((size) => dice.floats([directions, rows, size], size ** -0.5));
  return {
    inputs: [dice.floats([steps, batch, width]), ...computed.map(([, tensor]) => tensor)],
    call: (g, x, ...values) =>
      g[kind](x, ...weights.map((tensor) => constant(g, tensor)), {
        ...Object.fromEntries(biases.map(([name, tensor]) => [name, constant(g, tensor)])),
        ...Object.fromEntries(computed.map(([name], index) => [name, values[index]])),
        ...flags,
      }),
    tolerance: 5e-6,
  };
}

const drawRecurrent = (kind, flag) => (dice) => {
  const sizes = [dice.integer(0, 4), dice.pick(0, 1, 1, 1, 2, 7, 27), 3, dice.integer(1, 2)];
  const flags = { reversed: dice.flip(), clip: dice.pick(undefined, 0.75), [flag]: dice.flip() };
  return recurrent(dice, kind, [...sizes, dice.pick(1, 2, 5, 8, 19, 35)], () => dice.flip(), flags);
};

/** An input, and a maker of vectors for its channels. */
function drawChannels(dice, leastRank) {
  const layout = drawLayout(dice);
  const x = dice.floats(dice.shape(dice.integer(leastRank, 4), 2, 6));
  const channels = x.shape.at(layout === 'nchw' ? 1 : -1);
  return { x, layout, vector: (offset) => dice.floats([channels], 1, offset) };
}

const DRAWS = {
  resample(dice) {
    const shape = dice.shape(dice.integer(1, 4), 1, 7);
    return resample(dice, shape, dice.axis(shape.length), dice.shape(2, 0, 6));
  },
  gridSample: (dice) =>
    gridSample(dice, [2, ...dice.shape(2), dice.pick(1, 3, 4, 9)], dice.shape(2, 0, 9), {
      mode: dice.pick('bilinear', 'nearest', 'bicubic'),
      border: dice.pick('zero', 'edge', 'reflect'),
      corners: dice.pick('half-pixel', 'align'),
      layout: drawLayout(dice),
    }),
  localResponseNorm(dice) {
    const { x, layout } = drawChannels(dice, 2);
    const options = {
      size: dice.pick(1, 2, 3, 5, 20),
      alpha: 2,
      beta: dice.pick(0.5, 0.75),
      layout,
    };
    return { inputs: [x], call: (g, x) => g.localResponseNorm(x, options), tolerance: 2e-6 };
  },
  batchNorm(dice) {
    const { x, layout, vector } = drawChannels(dice, 2);
    return {
      inputs: [x, vector(0), vector(2), vector(0), vector(0)],
      call: (g, x, mean, variance, scale, bias) =>
        g.batchNorm(x, mean, variance, { scale, bias, layout }),
      tolerance: 2e-6,
    };
  },
  instanceNorm(dice) {
    const { x, layout, vector } = drawChannels(dice, 3);
    return {
      inputs: dice.flip() ? [x] : [x, vector(0), vector(0)],
      call: (g, x, scale, bias) => g.instanceNorm(x, { scale, bias, layout, epsilon: 0.01 }),
      tolerance: 5e-6,
    };
  },
  lstm: drawRecurrent('lstm', 'coupleGates'),
  gru: drawRecurrent('gru', 'resetAfter'),
};

test.each(Object.keys(DRAWS))('%s matches its definition on every build', (name) =>
  checkSeeds(name.endsWith('Norm') ? 30 : 100, DRAWS[name]),
);

test.each(Object.keys(DRAWS))('%s of halves is the result of floats, rounded once', (name) => {
  const withFloatsAs = (dtype, g, values) =>
    values.map((value) => (value.dtype.startsWith('float') ? g.cast(value, dtype) : value));
  for (let seed = 1; seed <= 5; seed++) {
    const { call, inputs } = DRAWS[name](new Dice(seed));
    const halves = inputs.map((x) => (x.dtype === 'float32' ? { ...x, dtype: 'float16' } : x));
    const inFloats = (g, ...values) =>
      withFloatsAs('float16', g, [call(g, ...withFloatsAs('float32', g, values))].flat());
    const [own, wanted] = [call, inFloats].map((each) => run(instances[0], each, halves));
    expect(own.map(({ data }) => data)).toEqual(wanted.map(({ data }) => data));
  }
});

describe('two threads give what one does:', () => {
  const dice = new Dice(1);
  test.each([
    ['resample of rows', resample(dice, [3, 20, 401], 1, [61, 5])],
    ['resample of columns', resample(dice, [3, 401, 20], 2, [91, 5])],
    ['gridSample', gridSample(dice, [3, 9, 11, 5], [37, 41], { layout: 'nchw' })],
    ['lstm in both directions', recurrent(dice, 'lstm', [20, 1, 8, 2, 96], () => true)],
    ['lstm of a batch', recurrent(dice, 'lstm', [12, 3, 8, 1, 96], () => false)],
    ['gru of a batch', recurrent(dice, 'gru', [12, 5, 8, 1, 90], () => true)],
  ])('%s', (_, job) => checkThreads(job));
});

test('localResponseNorm takes a negative bias with a whole power', () => {
  const call = (g, x) => g.localResponseNorm(x, { size: 3, bias: -2, beta: 1, layout: 'nhwc' });
  check({ inputs: [new Dice(1).floats([2, 5])], call, tolerance: 1e-6 });
});

test('a weight of zero keeps NaN out of a resampling', () => {
  const x = tabulate([2, 5], 'float32', ([row]) => (row ? NaN : 3));
  const indices = { shape: [2, 2], dtype: 'int32', data: [1, 0, 1, 1] };
  const weights = { shape: [2, 2], dtype: 'float32', data: [0, 2, 0, 0] };
  check({ inputs: [x, indices, weights], call: (g, ...all) => g.resample(...all, { axis: 0 }) });
});

test.each([
  ['zero', [0, 0, 0, 0, 0]],
  ['edge', [5, 7, 5, 7, 5]],
])('a grid that is not finite, or far outside, reads the %s border', (border, wanted) => {
  const x = { shape: [1, 1, 3, 1], dtype: 'float32', data: [5, 6, 7] };
  const columns = [NaN, Infinity, -Infinity, 1e30, -3e9];
  const grid = { shape: [1, 1, 5, 2], dtype: 'float32', data: columns.flatMap((at) => [at, 0]) };
  for (const lw of instances) {
    for (const mode of ['bilinear', 'nearest', 'bicubic']) {
      const sample = (border) =>
        run(lw, (g, ...values) => g.gridSample(...values, { mode, border }), [x, grid])[0].data;
      expect([...sample(border)]).toEqual(wanted);
      expect(sample('reflect').every((value) => x.data.includes(value))).toBe(true);
    }
  }
});

test('the norms and gridSample follow the layout of their input', () => {
  const plan = instances[0].compile((g) => {
    const x = g.input([1, 2, 3, 4], { layout: 'nchw' });
    const two = { data: new Float32Array([1, 2]), shape: [2] };
    return [g.batchNorm(x, two, two), g.gridSample(x, g.input([1, 5, 6, 2]))];
  });
  expect(plan.outputs.map(({ layout }) => layout)).toEqual(['nchw', 'nchw']);
  expect(plan.outputs[1].shape).toEqual([1, 2, 5, 6]);
  plan.dispose();
});

const zeros = (...shape) => typed(tabulate(shape, 'float32', () => 0));
const lstm = (options) => (g, input) =>
  g.lstm(input([5, 2, 3]), zeros(1, 8, 3), zeros(1, 8, 2), options(input));

test.each([
  [(g, input) => g.resample(input([4]), input([2, 2], 'int64'), input([2, 2])), 'indices'],
  [(g, input) => g.resample(input([4]), input([2, 2], 'int32'), input([2, 3])), 'weights'],
  [(g, input) => g.resample(input([5, 0]), input([2, 2], 'int32'), input([2, 2])), 'no elements'],
  [(g, input) => g.resample(input([4], 'int8'), input([2, 2], 'int32'), input([2, 2])), 'int8'],
  [(g, input) => g.gridSample(input([1, 4, 4]), input([1, 2, 2, 2])), 'four sizes'],
  [(g, input) => g.gridSample(input([1, 4, 4, 3]), input([2, 2, 2, 2])), 'grid'],
  [(g, input) => g.gridSample(input([1, 4, 4, 3]), input([1, 2, 2, 1])), 'grid'],
  [(g, input) => g.gridSample(input([1, 0, 4, 3]), input([1, 2, 2, 2])), 'no pixels'],
  [(g, input) => g.instanceNorm(g.transpose(input([1, 2, 3, 4]))), 'layout'],
  [(g, input) => g.instanceNorm(input([2, 3])), 'shape'],
  [(g, input) => g.batchNorm(input([2, 3]), zeros(2), zeros(3)), 'mean has 2 values'],
  [(g, input) => g.batchNorm(input([2, 3], 'int8'), 0, 1), 'dtype'],
  [(g, input) => g.localResponseNorm(input([2, 3]), { size: 0 }), 'size'],
  [(g, input) => g.lstm(input([5, 3]), zeros(1, 8, 3), zeros(1, 8, 2)), 'three dimensions'],
  [(g, input) => g.lstm(input([5, 2, 3]), zeros(1, 8, 4), zeros(1, 8, 2)), 'weight'],
  [(g, input) => g.gru(input([5, 2, 3]), zeros(1, 8, 3), zeros(1, 8, 2)), 'recurrent weights'],
  [(g, input) => g.lstm(input([5, 2, 3]), zeros(1, 8, 3), input([1, 8, 2])), 'constant'],
  [(g, input) => g.lstm(input([5, 2, 3]), zeros(3, 8, 3), zeros(3, 8, 2)), 'directions'],
  [lstm(() => ({ bias: zeros(1, 7) })), 'biases'],
  [lstm((input) => ({ initialHiddenState: input([1, 1, 2]) })), 'state'],
  [lstm((input) => ({ initialCellState: input([1, 2, 2], 'int8') })), 'state'],
  [lstm((input) => ({ peepholeWeight: input([1, 4]) })), 'peepholes'],
  [lstm((input) => ({ lengths: input([1], 'int32') })), 'lengths'],
  [lstm(() => ({ clip: -1 })), 'negative'],
  [lstm(() => ({ resetAfter: true })), 'resetAfter'],
])('bad call %# is refused', expectRefused);
