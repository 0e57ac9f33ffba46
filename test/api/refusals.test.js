import { inspect } from 'node:util';
import { describe, expect, test } from '@jest/globals';
import {
  expectBadArgument,
  expectJobRefused,
  refusalOf,
  withFreshInstance,
} from '../support/instance.js';
import { makeJob, runJob } from '../conformance/cases/jobs.js';
import { operators } from '../conformance/cases/operators/index.js';
import { randomStream, randomTensor } from '../support/random.js';

let lw;
withFreshInstance((instance) => (lw = instance));

const SHAPE = [1, 8, 9, 4];
const x = randomTensor(SHAPE, 1);
const SIDES = { top: 1, bottom: 1, left: 1, right: 1 };

const titleOf = (options) => inspect(options, { maxArrayLength: 4, breakLength: Infinity });

// Each row is what is wrong, then what the message must mention.
const BAD_OPTIONS = [
  [{ stride: 2 }, [/stride\b/, 'strides']],
  [{ layout: 'NCHW' }, ['layout', 'NCHW', 'nchw']],
  [{ strides: 0 }, ['strides', '0']],
  [{ strides: -1 }, ['strides', '-1']],
  [{ strides: 1.5 }, ['strides', '1.5']],
  [{ strides: NaN }, ['strides', 'NaN']],
  [{ strides: '2' }, ['strides']],
  [{ strides: null }, ['strides', 'null']],
  [{ strides: [2] }, ['strides']],
  [{ strides: [1, 2, 2, 1] }, ['strides']],
  [{ strides: 2 ** 32 + 1 }, ['strides']],
  [{ dilations: [1, 0] }, ['dilations', '0']],
  [{ dilations: Infinity }, ['dilations', 'Infinity']],
  [{ dilations: 2 ** 31 - 1 }, [/dilat/]],
  [{ dilations: 6 }, [/window|filter|kernel/]],
  [{ padding: -1 }, ['padding', '-1']],
  [{ padding: 0.5 }, ['padding', '0.5']],
  [{ padding: 2 ** 32 }, ['padding']],
  [{ padding: 'SAME' }, ['padding', 'SAME', 'same']],
  [{ padding: [1, 1, 1, 1] }, ['padding', 'top', 'bottom', 'left', 'right']],
  [{ padding: { ...SIDES, left: -2 } }, ['padding', '-2']],
  [{ padding: { ...SIDES, front: 1 } }, ['padding', 'front']],
  [{ activation: 'gelu' }, ['activation', 'gelu', 'relu6']],
  [{ activation: 6 }, ['activation', '6']],
  [{ activation: { min: 2, max: 1 } }, ['activation', 'min', 'max']],
  [{ activation: { min: NaN } }, ['activation', 'NaN']],
  [{ activation: { max: '6' } }, ['activation', 'max']],
  [{ activation: { minimum: 0 } }, ['activation', 'minimum']],
];

const BAD_CONVOLUTION_OPTIONS = [
  [{ window: 3 }, ['window']],
  [{ ceil: true }, ['ceil']],
  [{ filterLayout: 'iohw' }, ['filterLayout', 'iohw', 'oihw']],
  [{ bias: new Float32Array(1) }, ['bias', '1']],
  [{ bias: new Float32Array(41) }, ['bias', '41']],
  [{ bias: [1, 2, 3, 4] }, ['bias', 'Float32Array']],
  [{ bias: new Float64Array(4) }, ['bias', 'Float64Array']],
];

const BAD_POOLING_OPTIONS = [
  [{ window: undefined }, ['window']],
  [{ window: 0 }, ['window', '0']],
  [{ window: [2, 2, 2] }, ['window']],
  [{ window: [2, 10] }, ['window', '10']],
  [{ window: 2 ** 32 + 2 }, ['window']],
  [{ ceil: 1 }, ['ceil', '1']],
  [{ bias: new Float32Array(4) }, ['bias']],
  [{ strides: undefined, padding: 1 }, ['strides', 'padding']],
  [{ strides: undefined, padding: 'same' }, ['strides', 'padding']],
];

const BAD_TENSORS = [
  ['nothing', () => undefined, []],
  ['null', () => null, []],
  ['a bare array', ({ data }) => data, []],
  ['no shape', ({ data }) => ({ data }), ['shape']],
  ['no data', ({ shape }) => ({ shape }), ['data']],
  ['a plain array', (t) => ({ ...t, data: [...t.data] }), ['Float32Array']],
  ['doubles', (t) => ({ ...t, data: Float64Array.from(t.data) }), ['Float64Array', 'Float32Array']],
  ['16-bit integers', (t) => ({ ...t, data: new Uint16Array(t.data.length) }), ['Uint16Array']],
  ['a dtype that its data is not', (t) => ({ ...t, dtype: 'float16' }), ['float16']],
  ['an unknown dtype', (t) => ({ ...t, dtype: 'int8' }), ['dtype', 'int8']],
  ['too little data', (t) => ({ ...t, data: t.data.subarray(0, 17) }), ['17']],
  ['too much data', (t) => ({ ...t, data: new Float32Array(999) }), ['999']],
  ['three axes', (t) => ({ ...t, shape: [1, 1, t.data.length] }), [/shape|axes|dimensions/]],
  ['five axes', (t) => ({ ...t, shape: [1, ...t.shape] }), [/shape|axes|dimensions/]],
  ['negative sizes', (t) => ({ ...t, shape: t.shape.map((size) => -size) }), ['shape']],
  ['a fractional size', (t) => ({ ...t, shape: [0.5, 2, 1, t.data.length] }), ['shape', '0.5']],
];

describe.each(operators)('$op refuses', ({ toSpec }) => {
  const size = { n: 1, h: 8, w: 9, c: 4 };
  const job = makeJob(toSpec(size, { kernel: 3, strides: 1 }, randomStream(1)));
  const ownOptions = job.filter ? BAD_CONVOLUTION_OPTIONS : BAD_POOLING_OPTIONS;

  const rows = [...BAD_OPTIONS, ...ownOptions].map((row) => [titleOf(row[0]), ...row]);

  test.each(rows)('%s', (title, options, mentions) => {
    expectJobRefused(lw, { ...job, options: { ...job.options, ...options } }, mentions);
  });

  test('options that are not an object', () =>
    expectJobRefused(lw, { ...job, options: 2 }, ['options']));

  test.each(BAD_TENSORS)('an input of %s', (name, spoil, mentions) => {
    const error = refusalOf(lw, () => runJob(lw, { ...job, input: spoil(job.input) }));
    expectBadArgument(error, 'input', ...mentions);
  });

  if (job.filter) {
    test.each(BAD_TENSORS)('a filter of %s', (name, spoil, mentions) => {
      const error = refusalOf(lw, () => lw[job.op](job.input, spoil(job.filter), job.options));
      expectBadArgument(error, 'filter', ...mentions);
    });
  }

  test.each([
    ['unknown', 'chw', undefined, ['layout', 'chw']],
    ['contradicted', 'nchw', 'nhwc', ['layout', 'nchw', 'nhwc']],
  ])('an input whose layout is %s', (name, own, layout, mentions) => {
    const changed = {
      ...job,
      input: { ...job.input, layout: own },
      options: { ...job.options, layout },
    };
    expectBadArgument(
      refusalOf(lw, () => runJob(lw, changed)),
      ...mentions,
    );
  });
});

describe("another operator's option is refused:", () => {
  test.each([
    ['dwconv', 'groups', 4],
    ['dwconv', 'algorithm', 'direct'],
    ['maxpool', 'countPadding', true],
  ])('%s with %s', (op, name, value) => {
    const rest =
      op === 'dwconv' ? { filter: randomTensor([3, 3, 4, 1], 2) } : { options: { window: 2 } };
    expectJobRefused(lw, { op, input: x, ...rest, options: { ...rest.options, [name]: value } }, [
      name,
    ]);
  });
});

describe('a depthwise filter', () => {
  const jobWith = (inputShape, filterShape, options) => ({
    op: 'dwconv',
    input: randomTensor(inputShape, 1),
    filter: randomTensor(filterShape, 2),
    options,
  });

  test.each([
    ['that fits nothing', SHAPE, [3, 3, 5, 1], {}, [/3, ?3, ?5, ?1/, '4']],
    ["in PyTorch's order", SHAPE, [4, 1, 3, 3], {}, ['filterLayout', 'oihw']],
    ["in TFLite's order", SHAPE, [1, 3, 3, 4], {}, ['filterLayout', 'ohwi']],
    [
      "in TensorFlow's order",
      [1, 4, 8, 9],
      [3, 3, 4, 1],
      { layout: 'nchw' },
      ['filterLayout', 'hwio'],
    ],
    ['in another order than it says', SHAPE, [3, 3, 4, 1], { filterLayout: 'oihw' }, ['hwio']],
    ['for an NCHW input', [1, 4, 8, 9], [4, 1, 3, 3], {}, [/\blayout/, 'nchw']],
    ['for an NHWC input', SHAPE, [3, 3, 4, 1], { layout: 'nchw' }, [/\blayout/, 'nhwc']],
    [
      'that is 3x1 as hwio but 3x3 as oihw',
      [1, 8, 9, 3],
      [3, 1, 3, 3],
      {},
      ['filterLayout', 'oihw'],
    ],
    [
      'that is 1x3 as hwio but 3x3 as ohwi',
      [1, 8, 9, 3],
      [1, 3, 3, 3],
      {},
      ['filterLayout', 'ohwi'],
    ],
  ])('%s is refused', (name, inputShape, filterShape, options, mentions) => {
    expectJobRefused(lw, jobWith(inputShape, filterShape, options), ['filter', ...mentions]);
  });

  test.each([
    [
      'ambiguous but named hwio',
      [1, 8, 9, 3],
      [3, 1, 3, 3],
      { filterLayout: 'hwio' },
      [1, 6, 9, 9],
    ],
    [
      'ambiguous but named oihw',
      [1, 8, 9, 3],
      [3, 1, 3, 3],
      { filterLayout: 'oihw' },
      [1, 6, 7, 3],
    ],
    ['not square in any order', SHAPE, [1, 7, 4, 1], {}, [1, 8, 3, 4]],
    ['only 1x1 in another order', [1, 8, 9, 1], [3, 1, 1, 1], {}, [1, 6, 9, 1]],
  ])('that is %s is accepted', (name, inputShape, filterShape, options, outputShape) => {
    expect(runJob(lw, jobWith(inputShape, filterShape, options)).shape).toEqual(outputShape);
  });
});
