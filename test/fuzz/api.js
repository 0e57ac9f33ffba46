// Spoils valid JavaScript calls with wrong types and values. For a long run: node api.js SEED ROUNDS
import assert from 'node:assert/strict';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { load } from 'lanewise';
import { compileTflite } from 'lanewise/tflite';
import { tfliteFile } from '../../bench/peers/tflite-file.js';
import { randomTensor } from '../support/random.js';
import { graphOf, input, op } from '../formats/tflite/graphs.js';

const [seed, rounds] = process.argv.slice(2).map(Number);
assert(Number.isInteger(seed) && rounds > 0, 'Usage: node api.js SEED ROUNDS');

const lw = await load();
const SHAPE = [1, 4, 5, 4];
const tensor = (...shape) => ({ ...randomTensor(shape, 1), dtype: 'float32' });
const indices = (...shape) => ({ shape, data: Int32Array.from(tensor(...shape).data, Math.sign) });
const image = () => ({ ...tensor(...SHAPE), layout: 'nhwc' });
const standing = lw.compile((g) => g.add(g.input(SHAPE), g.input(SHAPE)));
const [port] = standing.inputs;
const answer = () => standing.run(image(), lw.maxpool(image(), { window: 1 }));

const windowOptions = () => ({
  layout: 'nhwc',
  strides: [1, 2],
  padding: { top: 1, bottom: 0, left: 1, right: 1 },
  activation: { min: -1, max: 1 },
});
const filterOptions = () => ({ ...windowOptions(), bias: tensor(4).data, filterLayout: 'hwio' });
const poolOptions = () => ({ ...windowOptions(), window: [2, 2], dilations: 1, ceil: true });

function runOnce(plan) {
  try {
    plan.invoke();
  } finally {
    plan.dispose();
  }
}

/** Marks an argument that stands for the builder's input. */
const X = Symbol('input');

/** The same for values that are made from it. */
const [MASK, SEQUENCE] = [Symbol('mask'), Symbol('sequence')];

const building =
  (name) =>
  (...args) =>
    runOnce(
      lw.compile((g) => {
        const x = g.input(SHAPE);
        const values = { [X]: x, [MASK]: g.greater(x, 0), [SEQUENCE]: g.reshape(x, [4, 5, 4]) };
        const fill = (arg) => (typeof arg === 'symbol' ? (values[arg] ?? arg) : arg);
        if (name === 'concat' && Array.isArray(args[0]) && args[0][0] === X) args[0][0] = x;
        return g[name](...args.map(fill));
      }),
    );

/** A table with one entry for each of the names. */
const forEach = (names, args) => Object.fromEntries(names.split(' ').map((name) => [name, args]));

const recurrent = (gates, more) => () => [
  SEQUENCE,
  tensor(1, 2 * gates, 4),
  tensor(1, 2 * gates, 2),
  {
    bias: tensor(1, 2 * gates),
    recurrentBias: tensor(1, 2 * gates),
    initialHiddenState: tensor(1, 5, 2),
    lengths: indices(5),
    reversed: true,
    clip: 3,
    ...more(),
  },
];

/** A maker of arguments that it accepts, for each method that only the builder has. */
const METHODS = {
  input: () => [
    [2, 3],
    { dtype: 'int8', layout: 'nchw', name: 'a', quantization: { scale: 2, zeroPoint: 1 } },
  ],
  constant: () => [image()],
  output: () => [X, { name: 'b' }],
  mul: () => [2, X, { activation: 'sigmoid' }],
  prelu: () => [X, tensor(4)],
  activate: () => [X, { min: 0 }],
  ...forEach('softmax logSoftmax', () => [X, { axis: 1, beta: 2 }]),
  pad: () => [X, SHAPE.map(() => [0, 1]), { value: 1, mode: 'constant' }],
  concat: () => [[X, image()], { axis: 2, activation: 'relu6' }],
  reshape: () => [X, [2, -1]],
  mean: () => [X, { keepDims: true, layout: 'nchw' }],
  dense: () => [X, tensor(4, 4), { bias: tensor(4).data, filterLayout: 'io' }],
  convTranspose: () => [X, tensor(3, 3, 4, 4), { ...filterOptions(), size: [5, 9], groups: 1 }],
  depthToSpace: () => [X, { blockSize: 2, layout: 'nhwc' }],
  resize: () => [X, { size: [3, 7], mode: 'nearest', corners: 'align' }],
  ...forEach('abs neg sign ceil floor round reciprocal sqrt exp log sin cos atan tanh erf', () => [
    X,
  ]),
  ...forEach('sigmoid hardswish silu gelu geluTanh softplus mish isNaN isInf nonzero', () => [X]),
  ...forEach('add sub div floorDivide mod fmod pow maximum minimum', () => [
    X,
    tensor(5, 1),
    { activation: 'relu' },
  ]),
  ...forEach('equal notEqual greater greaterEqual less lessEqual', () => [
    indices(5, 1),
    indices(4),
  ]),
  ...forEach('logicalAnd logicalOr logicalXor', () => [MASK, 1]),
  logicalNot: () => [MASK],
  where: () => [MASK, X, tensor(4)],
  cast: () => [X, 'uint8'],
  hardsigmoid: () => [X, { alpha: 1, beta: 2 }],
  elu: () => [X, { alpha: 2 }],
  matmul: () => [X, tensor(4, 4, 2), { activation: 'relu' }],
  ...forEach('reduceSum reduceMean reduceProduct reduceMax reduceMin', () => [
    X,
    { axes: [1, -1], keepDims: true },
  ]),
  ...forEach('layerNorm rmsNorm', () => [
    X,
    { axis: 2, epsilon: 1, scale: tensor(4), bias: tensor(5, 4) },
  ]),
  transpose: () => [X, [0, 3, 1, 2]],
  slice: () => [X, [0, 1, 4, 0], [1, 2, 3, 2], { strides: [1, 1, -2, 3] }],
  split: () => [X, [2, 3], { axis: 2 }],
  expand: () => [X, [2, 1, 1, 1]],
  tile: () => [X, [2, 1, 1, 3]],
  spaceToDepth: () => [X, { blockSize: 1, layout: 'nhwc' }],
  gather: () => [X, indices(1, 2), { axis: 2, batchDims: 1 }],
  gatherElements: () => [X, indices(1, 4, 2, 4), { axis: 2 }],
  gatherND: () => [X, indices(1, 3, 2), { batchDims: 1 }],
  scatterElements: () => [
    X,
    indices(1, 4, 2, 4),
    tensor(1, 4, 2, 4),
    { axis: 2, reduction: 'add' },
  ],
  scatterND: () => [X, indices(2, 3), tensor(2, 4), { reduction: 'maximum' }],
  oneHot: () => [indices(2, 3), 4, { axis: 1, off: -1, on: 2 }],
  triangular: () => [X, { upper: false, diagonal: 1 }],
  arange: () => [1, 7, { step: 2, dtype: 'int32' }],
  cumulativeSum: () => [X, { axis: 1, exclusive: true, reversed: true }],
  ...forEach('argMax argMin', () => [X, { axis: 1, keepDims: true, last: true }]),
  topK: () => [X, 2, { axis: 2, smallest: true }],
  nonMaxSuppression: () => [
    SEQUENCE,
    tensor(4, 2, 5),
    { maxPerClass: 2, iouThreshold: 0.5, scoreThreshold: 0, centred: true },
  ],
  resample: () => [X, indices(3, 2), tensor(3, 2), { axis: 1 }],
  gridSample: () => [
    X,
    tensor(1, 2, 3, 2),
    { mode: 'bicubic', border: 'edge', corners: 'align', layout: 'nhwc' },
  ],
  batchNorm: () => [X, tensor(4), 1, { scale: tensor(4), bias: 2, epsilon: 1, layout: 'nhwc' }],
  instanceNorm: () => [X, { scale: tensor(4), bias: 2, epsilon: 1, layout: 'nchw' }],
  localResponseNorm: () => [X, { size: 3, alpha: 1, beta: 2, bias: 1, layout: 'nhwc' }],
  lstm: recurrent(4, () => ({
    initialCellState: tensor(1, 5, 2),
    peepholeWeight: tensor(1, 6),
    coupleGates: true,
  })),
  gru: recurrent(3, () => ({ resetAfter: false })),
};

/** Each function with a maker of arguments that it accepts. */
const CALLS = [
  ...Object.entries({
    dwconv: () => [tensor(3, 3, 4, 1), { ...filterOptions(), dilations: [1, 2] }],
    conv: () => [tensor(3, 3, 2, 4), { ...filterOptions(), groups: 2, algorithm: 'auto' }],
    maxpool: () => [poolOptions()],
    avgpool: () => [{ ...poolOptions(), countPadding: true }],
  }).flatMap(([name, rest]) => [
    [lw[name], () => [image(), ...rest()]],
    [building(name), () => [X, ...rest()]],
  ]),
  ...Object.entries(METHODS).map(([name, args]) => [building(name), args]),
  [
    (...args) => runOnce(lw.compile(...args)),
    () => [(g) => g.input([1]), { fuse: true, skip: ['in-place'] }],
  ],
  [(returned) => runOnce(lw.compile((g) => returned ?? g.input([1]))), () => [undefined]],
  [standing.run, () => [image(), image().data]],
  [standing.run, () => [{ input0: image(), input1: image().data }]],
  [
    standing.run,
    () => [
      { data: image().data, dims: [...SHAPE], type: 'float32' },
      { ...image(), stride: [80, 20, 4, 1], offset: 0 },
    ],
  ],
  [(source) => port.write(source), () => [image()]],
  [(into) => port.read(into), () => [image().data]],
  [
    (...args) => port.writePixels(...args),
    () => [
      { data: new Uint8Array(80), width: 5, height: 4 },
      { scale: 1, offset: 0 },
    ],
  ],
  [
    (...args) => runOnce(compileTflite(...args)),
    () => [
      Object.create(lw),
      tfliteFile(graphOf(op('RELU', [input(3)], [3]))),
      { maxBytes: 1e6, maxOperations: 1e6 },
    ],
  ],
];

const detach = ({ buffer }) =>
  void (buffer.byteLength && structuredClone(buffer, { transfer: [buffer] }));

function revoked(target) {
  const { proxy, revoke } = Proxy.revocable(target, {});
  revoke();
  return proxy;
}

// Sizes that pass are small, and the others too large for any tensor, so that no call is slow.
const NUMBERS = [0, -0, -1, -2, 1, 2, 3, 7, 0.5, NaN, Infinity, -Infinity, 2 ** 29, 2 ** 31 - 1];
const PAST_INT32 = [2 ** 31, 2 ** 32, 2 ** 32 + 1, -(2 ** 31), -(2 ** 32) + 1, 2 ** 53, 1e300];
const WORDS = [
  '',
  '1',
  'same',
  'valid',
  'nchw',
  'float16',
  'oihw',
  'winograd',
  'hardswish',
  '__proto__',
  'int8',
  'int64',
  'bool',
  'reflect',
];
const ARRAYS = [Float32Array, Float64Array, Uint16Array, Uint8Array, Int32Array, BigInt64Array];
const oneOf = (list) => fc.constantFrom(...list);

/** Makes a new value from the one that it replaces. */
const replacement = fc.oneof(
  oneOf([...NUMBERS, ...PAST_INT32]).map((number) => () => number),
  oneOf([...WORDS, undefined, null, true, 1n, Symbol('odd')]).map((value) => () => value),
  fc
    .anything({
      maxDepth: 2,
      values: [oneOf(NUMBERS), oneOf(WORDS)],
      withMap: true,
      withBoxedValues: true,
      withNullPrototype: true,
      withSparseArray: true,
    })
    .map((value) => () => structuredClone(value)),
  oneOf(ARRAYS).map((Kind) => (old) => new Kind(ArrayBuffer.isView(old) ? old.length : 2)),
  oneOf([
    (old) => [old],
    (old) => [old, old],
    (old) => () => old,
    (old) => Object(old),
    (old) => Promise.resolve(old),
    (old) => ({ valueOf: () => old, toString: () => old }),
    (old) => new Proxy(Object(old), {}),
    (old) => Object.create(Object(old)),
    (old) => revoked(Object(old)),
    (old) => (ArrayBuffer.isView(old) ? (detach(old), old) : new DataView(new ArrayBuffer(8))),
    (old) => (ArrayBuffer.isView(old) ? old.subarray(1) : new Array(2 ** 32 - 1)),
    () => runInNewContext('new Float32Array(4)'),
    () => port.read((view) => view.slice()),
    () => answer,
    () => standing.invoke,
  ]),
);

/** What a getter does behind the library's back. `arrays` are the call's typed arrays. */
const mischief = oneOf([
  () => undefined,
  answer,
  () => lw.conv(tensor(1, 2, 2, 1), tensor(1, 1, 1, 3), { padding: 3, activation: 'relu' }),
  () => port.read(answer),
  (arrays) => arrays.forEach(detach),
  (arrays) =>
    arrays.forEach(({ buffer }) => buffer.byteLength && buffer.resize(buffer.maxByteLength)),
  (arrays) => arrays.forEach(({ buffer }) => buffer.byteLength && buffer.resize(4)),
]);

/** Every [owner, key] in the arguments. */
const placesIn = (owner) =>
  Object.entries(owner).flatMap(([key, value]) => [
    [owner, key],
    ...(typeof value === 'object' && !ArrayBuffer.isView(value) ? placesIn(value) : []),
  ]);

/** Moves a typed array to a resizable buffer, whose length it follows. */
function makeResizable([owner, key]) {
  const { byteLength, constructor } = owner[key];
  const array = new constructor(new ArrayBuffer(byteLength, { maxByteLength: 64 * byteLength }));
  array.set(owner[key]);
  return (owner[key] = array);
}

/** With `act`, the place becomes a getter, which gives the new value from its read number `from`. */
function spoil([owner, key], arrays, { replace, act, from }) {
  const old = owner[key];
  const spoilt = replace(old);
  let reads = 0;
  const get = () => (act(arrays), reads++ < from ? old : spoilt);
  Object.defineProperty(owner, key, act ? { get } : { value: spoilt, writable: true });
}

const change = fc.record({
  at: fc.noBias(fc.nat()),
  replace: replacement,
  act: fc.option(mischief, { freq: 2 }),
  from: oneOf([0, 1, 2, Infinity]),
});

const counts = { accepted: 0, TypeError: 0, RangeError: 0 };
const [idleBytes, expected] = [lw.bytesInUse, answer()];

function check([call, makeArguments], changes) {
  const args = makeArguments();
  const places = placesIn(args);
  const arrays = places.filter(([owner, key]) => ArrayBuffer.isView(owner[key])).map(makeResizable);
  const chosen = new Map(changes.map((each) => [places[each.at % places.length], each]));
  // Inner places first, since an outer change may wrap them.
  for (const place of places.toReversed())
    if (chosen.has(place)) spoil(place, arrays, chosen.get(place));
  try {
    call(...args);
    counts.accepted++;
  } catch (error) {
    const isAccident =
      /^Cannot (read|destructure)|is not (a function$|iterable)|out of bounds/.test(error.message);
    if (!(error.name in counts) || isAccident) throw error;
    counts[error.name]++;
  }
  assert.equal(lw.bytesInUse, idleBytes);
  assert.deepEqual(answer(), expected);
}

lw.compile((g) => {
  const untested = Object.keys(g).filter((name) => !(name in METHODS || name in lw));
  assert.deepEqual(untested, []);
  return g.input([1]);
}).dispose();
for (const [call, makeArguments] of CALLS) call(...makeArguments());
const changes = fc.array(change, { minLength: 1, maxLength: 2 });
fc.assert(fc.property(fc.noBias(oneOf(CALLS)), changes, check), {
  seed,
  numRuns: rounds,
  endOnFailure: true,
});
console.log(JSON.stringify(counts));
