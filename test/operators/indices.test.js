import { run, typed, useReference } from './plain/harness.js';
import { indexReference } from './plain/indices.js';
import { Dice, tabulate } from './plain/tensors.js';

const { instances, check, checkSeeds, checkThreads, expectRefused } = useReference(indexReference);

const job = (name, inputs, ...rest) => ({
  inputs,
  call: (g, ...values) => g[name](...values, ...rest),
});
const list = (dtype, ...data) => ({ shape: [data.length], dtype, data });

/** Floats with both zeros, infinities and a few NaNs. */
const specials = (dice, shape) =>
  tabulate(shape, 'float32', () =>
    dice.next() < 0.05 ? NaN : dice.pick(0, -0, Infinity, -Infinity, -Infinity, 2 ** -140, -1.5, 2),
  );

/** One axis is long enough for several vectors, and one may be empty if `least` is 0. */
function drawLines(dice, least, hasSpecials = dice.flip()) {
  const shape = dice.shape(dice.integer(1, 4), least, 4);
  shape[dice.integer(0, shape.length - 1)] = dice.pick(1, 7, 16, 37, 70);
  const x = hasSpecials ? specials(dice, shape) : dice.tensor(shape);
  return [x, dice.axis(shape.length)];
}

function drawElements(dice) {
  const x = dice.tensor(dice.shape(dice.integer(1, 4)));
  const axis = dice.axis(x.shape.length);
  const shape = x.shape.map((size) => dice.pick(size, size, dice.integer(0, size)));
  return [x, dice.indices(shape.with(axis, dice.integer(1, 4)), x.shape.at(axis)), axis];
}

function drawRows(dice, batchDims) {
  const x = dice.tensor(dice.shape(batchDims + dice.integer(1, 3)));
  const width = dice.integer(0, x.shape.length - batchDims);
  const rows = [...x.shape.slice(0, batchDims), ...dice.shape(dice.integer(0, 1), 0, 4)];
  return [x, dice.indices([...rows, width], 3)];
}

const drawReduction = (dice) => dice.pick('none', 'add', 'mul', 'maximum', 'minimum');

const extreme = (name) => (dice) => {
  const [x, axis] = drawLines(dice, 1);
  return job(name, [x], { axis, keepDims: dice.flip(), last: dice.flip() });
};

const DRAWS = {
  gather(dice) {
    const shape = dice.shape(dice.integer(1, 4), 0, 6);
    const axis = dice.integer(0, shape.length - 1);
    const batchDims = dice.integer(0, axis);
    const x = dice.tensor(shape.with(axis, shape[axis] + 1));
    const added = dice.shape(dice.integer(0, 2), 0, 4);
    const indices = dice.indices([...shape.slice(0, batchDims), ...added], x.shape[axis]);
    return job('gather', [x, indices], { axis: dice.pick(axis, axis - shape.length), batchDims });
  },
  gatherElements(dice) {
    const [x, indices, axis] = drawElements(dice);
    return job('gatherElements', [x, indices], { axis });
  },
  gatherND(dice) {
    const batchDims = dice.integer(0, 2);
    return job('gatherND', drawRows(dice, batchDims), { batchDims });
  },
  scatterElements(dice) {
    const [x, indices, axis] = drawElements(dice);
    const inputs = [x, indices, dice.tensor(indices.shape, x.dtype)];
    return job('scatterElements', inputs, { axis, reduction: drawReduction(dice) });
  },
  scatterND(dice) {
    const [x, indices] = drawRows(dice, 0);
    const updates = dice.tensor(indexReference.gatherND(x, indices).shape, x.dtype);
    return job('scatterND', [x, indices, updates], { reduction: drawReduction(dice) });
  },
  oneHot(dice) {
    const depth = dice.integer(0, 9);
    const indices = dice.indices(dice.shape(dice.integer(0, 3), 0, 4), depth);
    const [off, axis] = [dice.tensor([]), dice.axis(indices.shape.length + 1)];
    return {
      inputs: [indices, off, { ...off, data: [off.data[0] ? 0 : 1] }],
      call: (g, given, off, on) => g.oneHot(given, depth, { axis, off, on }),
    };
  },
  triangular(dice) {
    const shape = dice.shape(dice.integer(2, 4), 0, 6);
    const x = dice.flip() ? specials(dice, shape) : dice.tensor(shape);
    const diagonal = dice.pick(dice.integer(-3, 3), 0, 1, 2 ** 31 - 1, 1 - 2 ** 31);
    return job('triangular', [x], { upper: dice.flip(), diagonal });
  },
  arange(dice) {
    const dtype = dice.pick('float32', 'float16', 'int8', 'int32', 'int64');
    const step = dice.pick(1, 3, -2) / (dtype.startsWith('float') ? 4 : 1);
    return job('arange', [], dice.integer(-20, 20), dice.integer(-20, 20), { step, dtype });
  },
  cumulativeSum(dice) {
    const [{ shape }, axis] = drawLines(dice, 0);
    const x = dice.tensor(
      shape,
      dice.pick('float32', 'float32', 'float16', 'uint8', 'int32', 'int64'),
    );
    return job('cumulativeSum', [x], { axis, exclusive: dice.flip(), reversed: dice.flip() });
  },
  argMax: extreme('argMax'),
  argMin: extreme('argMin'),
  topK(dice) {
    const [x, axis] = drawLines(dice, 0);
    return job('topK', [x], dice.integer(0, x.shape.at(axis)), { axis, smallest: dice.flip() });
  },
  nonzero(dice) {
    const shape = dice.shape(dice.integer(0, 4), 0, 4);
    return job('nonzero', [dice.flip() ? specials(dice, shape) : dice.tensor(shape)]);
  },
  nonMaxSuppression(dice) {
    const [batch, classes, count] = [...dice.shape(2, 1, 3), dice.pick(0, 1, 9, 40)];
    const boxes = dice.integers([batch, count, 4], 'float32', 0, 8);
    return job('nonMaxSuppression', [boxes, dice.tensor([batch, classes, count], 'float32')], {
      maxPerClass: dice.pick(0, 1, 5, undefined),
      iouThreshold: dice.pick(0, 0.25, 0.5, 1),
      scoreThreshold: dice.pick(undefined, 0, 2),
      centred: dice.flip(),
    });
  },
};

test.each(Object.keys(DRAWS))('%s matches its definition on every build', (name) =>
  checkSeeds(120, DRAWS[name]),
);

test.each(Object.keys(DRAWS))('%s of constants gives the same', (name) => {
  for (let seed = 1; seed <= 10; seed++) {
    const { call, inputs } = DRAWS[name](new Dice(seed));
    const folded = (g) => call(g, ...inputs.map((input) => g.constant(typed(input))));
    const [computed, constant] = [run(instances[0], call, inputs), run(instances[0], folded, [])];
    expect(constant.map(({ data }) => data)).toEqual(computed.map(({ data }) => data));
  }
});

describe('two threads give what one does:', () => {
  const dice = new Dice(1);
  const image = dice.floats([2, 7, 101, 103]);
  test.each([
    job('gather', [dice.floats([50, 19]), dice.indices([3, 7001], 50)]),
    job('gatherElements', [image, dice.indices([2, 3, 100, 103], 7)], { axis: 1 }),
    job('argMax', [image], { axis: 1 }),
    job('argMin', [image], { last: true }),
    job('topK', [image], 3),
    job('cumulativeSum', [dice.tensor([3, 5, 14001], 'float32')], { axis: 1, reversed: true }),
  ])('job %#', checkThreads);
});

test('indices far outside are clamped, and are hot nowhere', () => {
  const x = list('float32', 5, 6, 7);
  for (const far of [
    list('int64', 2 ** 32, 2 ** 32 + 1, -(2 ** 32), -(2 ** 63), 2 ** 62),
    list('int32', 2 ** 31 - 1, -(2 ** 31), 3, -4, 2 ** 30),
  ]) {
    check(job('gather', [x, far]));
    check(job('scatterElements', [x, far, list('float32', 1, 2, 3, 4, 5)]));
    const [hot] = run(instances[0], (g, indices) => g.oneHot(indices, 3), [far]);
    expect(hot.data).toEqual(new Float32Array(15));
  }
});

test('int64 keeps all its bits', () => {
  const [big, bigger] = [2n ** 62n, 2n ** 62n + 1n];
  const call = (g, x) => [g.argMax(x), g.topK(x, 1)[0], g.cumulativeSum(x), g.gather(x, 1)];
  const results = run(instances[0], call, [list('int64', big, bigger, -(2n ** 63n))]);
  expect(results.map(({ data }) => [...data])).toEqual([
    [1n],
    [bigger],
    [big, 1n - 2n ** 63n, 1n],
    [bigger],
  ]);
});

test('suppression keeps a score of -Infinity only with no threshold, and NaN never', () => {
  const boxes = { ...list('float32', 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5), shape: [1, 3, 4] };
  const scores = { ...list('float32', NaN, -Infinity, 0), shape: [1, 1, 3] };
  const kept = (options) => {
    const { call, inputs } = job('nonMaxSuppression', [boxes, scores], options);
    return run(instances[0], call, inputs)[1].data[0];
  };
  expect([kept({}), kept({ scoreThreshold: -1 })]).toEqual([2, 1]);
});

test('argMax finds the classes of a network that runs channels-last', () => {
  const dice = new Dice(2);
  const filter = typed(dice.tensor([9, 8, 1, 1], 'float32'));
  const call = (g, x) => {
    const scores = g.conv(x, filter, { layout: 'nchw' });
    return [scores, g.argMax(scores, { axis: 1 }), g.cumulativeSum(scores, { axis: 2 })];
  };
  const inputs = [dice.tensor([2, 8, 5, 6], 'float32')];
  const [scores, classes, sums] = run(instances[0], call, inputs);
  expect(classes.data).toEqual(typed(indexReference.argMax(scores, { axis: 1 })).data);
  expect(sums.data).toEqual(typed(indexReference.cumulativeSum(scores, { axis: 2 })).data);
});

test('isNaN, isInf and notEqual tell special values apart', () => {
  const call = (g, x) => [g.isNaN(x), g.isInf(x), g.notEqual(x, 0)];
  for (const dtype of ['float32', 'float16']) {
    const results = run(instances[0], call, [list(dtype, NaN, Infinity, -Infinity, -0, 65504)]);
    expect(results.map(({ data }) => data.join(''))).toEqual(['10000', '01100', '11101']);
  }
});

test.each([
  [(g, input) => g.gather(input([3]), input([2])), 'int32 or int64'],
  [(g, input) => g.gather(input([3]), 0.5), 'indices'],
  [(g, input) => g.gather(input([3]), 0, { axis: 1 }), 'axis 1'],
  [(g, input) => g.gather(input([0, 3]), 0), 'cannot index'],
  [(g, input) => g.gather(input([2, 3]), input([2], 'int32'), { batchDims: 1 }), 'batch axes'],
  [
    (g, input) => g.gather(input([2, 3]), input([3], 'int32'), { axis: 1, batchDims: 1 }),
    'cannot index',
  ],
  [(g, input) => g.gatherElements(input([2, 3]), input([2], 'int32')), 'cannot index'],
  [(g, input) => g.gatherElements(input([2, 3]), input([2, 4], 'int32')), 'cannot index'],
  [(g, input) => g.gatherElements(input([0, 3]), input([2, 3], 'int32')), 'cannot index'],
  [(g, input) => g.gatherND(input([2, 3]), input([3], 'int32')), 'cannot index'],
  [(g, input) => g.gatherND(input([2, 3]), 0), 'cannot index'],
  [(g, input) => g.gatherND(input([2, 0]), input([2], 'int32')), 'cannot index'],
  [(g, input) => g.scatterND(input([2, 3]), input([4, 1], 'int32'), input([4, 2])), 'updates'],
  [(g, input) => g.scatterElements(input([2]), input([4], 'int32'), input([3])), 'updates'],
  [(g, input) => g.scatterElements(input([2]), input([1], 'int32'), input([1], 'int8')), 'int8'],
  [
    (g, input) => g.scatterND(input([2]), input([1], 'int32'), input([]), { reduction: 'sub' }),
    'reduction',
  ],
  [(g, input) => g.oneHot(input([2]), 3), 'int32 or int64'],
  [(g, input) => g.oneHot(input([2], 'int32'), 3, { axis: 2 }), 'axis 2'],
  [(g, input) => g.oneHot(input([2], 'int32'), 3, { on: input([3]) }), '[3]'],
  [(g, input) => g.triangular(input([4])), 'axis -2'],
  [(g) => g.arange(0, 4, { step: 0 }), 'step'],
  [(g) => g.arange(0, Infinity), 'count'],
  [(g) => g.arange(0.5, 4, { dtype: 'int32' }), 'start'],
  [(g, input) => g.cumulativeSum(input([2], 'bool')), 'bool'],
  [(g, input) => g.argMax(input([2, 0])), 'no elements'],
  [(g, input) => g.argMin(input([])), 'axis'],
  [(g, input) => g.topK(input([5, 3]), 4), 'k must be from 0 to 3'],
  [(g, input) => g.nonMaxSuppression(input([1, 5, 3]), input([1, 1, 5])), 'boxes'],
  [(g, input) => g.nonMaxSuppression(input([1, 5, 4]), input([1, 1, 6])), 'scores'],
  [(g, input) => g.nonMaxSuppression(input([1, 5, 4]), input([1, 1, 5], 'int8')), 'scores'],
  [
    (g, input) => g.nonMaxSuppression(input([1, 5, 4]), input([1, 1, 5]), { iouThreshold: 2 }),
    'IoU',
  ],
])('bad call %# is refused', expectRefused);

test('a result of more than six dimensions is refused', () => {
  const [shape, [lw]] = [[1, 1, 1, 1, 1, 1], instances];
  const indices = (g) => g.input(shape, { dtype: 'int32' });
  expect(() => lw.compile((g) => g.gather(g.input([2, 2]), indices(g)))).toThrow('rank 7');
  expect(() => lw.compile((g) => g.oneHot(indices(g), 2))).toThrow('rank 7');
});
