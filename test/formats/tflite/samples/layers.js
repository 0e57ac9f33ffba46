// The layers of convolutional networks.
import {
  customOp,
  densified,
  float,
  floats,
  graphOf,
  halves,
  input,
  ints,
  longs,
  NONE,
  op,
  RELU,
  RELU6,
  RELU_N1_TO_1,
  SAME,
  sparse,
  VALID,
} from '../graphs.js';
import { image, IMAGE, sampleList } from './list.js';

const { samples, add, addOp } = sampleList();
export { samples };

for (const [label, fused] of Object.entries({ NONE, RELU, RELU_N1_TO_1, RELU6 })) {
  const detail = `with fused ${label}`;
  const conv = [image(), floats(5, 3, 2, 6), floats(5)];
  addOp(detail, 'CONV_2D', conv, [2, 7, 10, 5], [SAME, 1, 1, fused]);
  const dwconv = [image(), floats(1, 3, 3, 6), floats(6)];
  addOp(detail, 'DEPTHWISE_CONV_2D', dwconv, IMAGE, [SAME, 1, 1, 1, fused]);
  addOp(detail, 'MAX_POOL_2D', [image()], [2, 4, 4, 6], [SAME, 3, 2, 2, 3, fused]);
  addOp(detail, 'AVERAGE_POOL_2D', [image()], [2, 4, 4, 6], [SAME, 3, 2, 2, 3, fused]);
  addOp(detail, 'FULLY_CONNECTED', [input(3, 9), floats(5, 9), floats(5)], [3, 5], [fused]);
  const transposed = [ints([2, 14, 30, 5]), floats(5, 3, 4, 6), image(), floats(5)];
  addOp(detail, 'TRANSPOSE_CONV', transposed, [2, 14, 30, 5], [SAME, 3, 2, fused]);
  for (const name of ['ADD', 'SUB', 'MUL']) addOp(detail, name, [image(), image()], IMAGE, [fused]);
}

const conv = (detail, filter, shape, options = [VALID, 1, 1], bias = floats(shape[3])) =>
  addOp(detail, 'CONV_2D', [image(), filter, bias], shape, options);
conv('with strides', floats(5, 3, 3, 6), [2, 4, 4, 5], [SAME, 3, 2]);
conv('with dilations', floats(5, 2, 3, 6), [2, 4, 6, 5], [VALID, 1, 1, NONE, 2, 3]);
conv('in groups', floats(9, 3, 3, 2), [2, 5, 8, 9]);
conv('with half weights', halves(5, 3, 3, 6), [2, 5, 8, 5], [VALID, 1, 1], halves(5));

const ROWS = { order: [0, 1, 2, 3], compressed: [3] };
const SPARSE_FORMS = {
  '32-bit indices': ROWS,
  '16-bit indices': { ...ROWS, indexType: 2 },
  '8-bit indices': { ...ROWS, indexType: 3 },
  'two compressed levels': { ...ROWS, compressed: [0, 3] },
  'another order': { order: [3, 1, 0, 2], compressed: [2] },
  blocks: {
    blocks: [
      [0, 4],
      [3, 2],
    ],
    order: [0, 1, 2, 3, 4, 5],
    compressed: [3],
  },
};
for (const [form, layout] of Object.entries(SPARSE_FORMS)) {
  conv(`with sparse weights, ${form}`, densified(sparse([8, 2, 3, 6], layout)), [2, 6, 8, 8]);
}

const dwconv = (detail, filter, shape, options) =>
  addOp(detail, 'DEPTHWISE_CONV_2D', [image(), filter, floats(shape[3])], shape, options);
dwconv('with a multiplier and strides', floats(1, 3, 2, 18), [2, 3, 3, 18], [VALID, 3, 2, 3]);
dwconv('with dilations', halves(1, 3, 3, 6), IMAGE, [SAME, 1, 1, 1, NONE, 3, 2]);

for (const name of ['MAX_POOL_2D', 'AVERAGE_POOL_2D']) {
  addOp('without padding', name, [image()], [2, 3, 7, 6], [VALID, 1, 2, 4, 2]);
}

const dense = (detail, operands, shape, keepsRank = 0) =>
  addOp(detail, 'FULLY_CONNECTED', operands, shape, [NONE, 0, keepsRank]);
dense('without a bias', [input(3, 4), floats(4, 4), null], [3, 4]);
dense('that flattens', [image(), halves(5, 60), halves(5)], [14, 5]);
dense('that keeps its rank', [input(2, 3, 6), floats(5, 6), floats(5)], [2, 3, 5], 1);
const sparseRows = sparse([8, 12], { order: [0, 1], compressed: [1] });
dense('with sparse weights', [input(3, 12), densified(sparseRows), floats(8)], [3, 8]);

for (const [label, padding, size] of [
  ['SAME, cut short', SAME, [13, 28]],
  ['VALID', VALID, [15, 31]],
  ['VALID, made longer', VALID, [16, 33]],
]) {
  const shape = [2, ...size, 5];
  addOp(label, 'TRANSPOSE_CONV', [ints(shape), floats(5, 3, 4, 6), image()], shape, [
    padding,
    3,
    2,
  ]);
}
// LiteRT.js goes by the declared shape, so these are the sizes that MediaPipe's own kernel gives.
for (const [label, x, shape, padding] of [
  ['SAME', input(2, 8, 9, 6), [2, 16, 27, 5], SAME],
  ['SAME on odd sizes', input(2, 3, 5, 6), [2, 5, 14, 5], SAME],
  ['VALID', image(), [2, 15, 31, 5], VALID],
]) {
  const name = 'Convolution2DTransposeBias';
  add(
    `${name} ${label}`,
    customOp(name, [x, halves(5, 3, 4, 6), floats(5)], shape, [padding + 1, 3, 2]),
  );
}
const wideStrides = [ints([2, 21, 40, 3]), floats(3, 2, 1, 6), image(), floats(3)];
addOp('with gaps', 'TRANSPOSE_CONV', wideStrides, [2, 21, 40, 3], [SAME, 4, 3]);

for (const name of ['ADD', 'SUB', 'MUL']) {
  addOp('of a scalar', name, [image(), floats()], IMAGE, [NONE]);
  addOp('with half constants first', name, [halves(10, 1), image()], IMAGE, [NONE]);
  addOp(
    'that stretches both',
    name,
    [input(2, 1, 3, 1, 5), input(4, 1, 2, 5)],
    [2, 4, 3, 2, 5],
    [NONE],
  );
}
const folded = op('MUL', [halves(6), floats(6)], [6], [NONE]);
addOp('of a product of constants', 'ADD', [image(), folded], IMAGE, [NONE]);

for (const name of ['RELU', 'RELU6', 'RELU_N1_TO_1', 'RELU_0_TO_1', 'LOGISTIC', 'HARD_SWISH']) {
  addOp('', name, [image()], IMAGE);
}
addOp('by channel', 'PRELU', [image(), halves(1, 1, 6)], IMAGE);
addOp('by element', 'PRELU', [image(), floats(7, 10, 6)], IMAGE);
addOp('', 'LEAKY_RELU', [image()], IMAGE, [float(0.3)]);
addOp('that is steeper below 0', 'LEAKY_RELU', [image()], IMAGE, [float(1.5)]);
addOp('', 'SOFTMAX', [input(3, 37)], [3, 37], [float(1)]);
addOp('with beta', 'SOFTMAX', [image()], IMAGE, [float(0.4)]);

const paddings = [1, 0, 2, 3, 0, 1, 4, 1];
addOp('', 'PAD', [image(), ints(paddings, [4, 2])], [3, 12, 11, 11]);
addOp('with 64-bit sizes', 'PAD', [input(3, 4), longs([0, 1, 2, 3], [2, 2])], [4, 9]);
addOp('', 'PADV2', [image(), ints(paddings, [4, 2]), floats(1)], [3, 12, 11, 11]);

addOp('of rows', 'CONCATENATION', [image(), input(2, 3, 10, 6)], [2, 10, 10, 6], [1]);
addOp('with a constant', 'CONCATENATION', [input(2, 3), halves(2, 1), input(2, 5)], [2, 9], [-1]);

addOp('by an input', 'RESHAPE', [image(), ints([2, -1, 3])], [2, 140, 3]);
addOp('by its options', 'RESHAPE', [image()], [840], [Int32Array.of(-1)]);
addOp('to a scalar', 'RESHAPE', [input(1, 1), ints([])], []);
addOp('to the old spelling of a scalar', 'RESHAPE', [input(1, 1)], [], [Int32Array.of(0)]);
addOp('of every axis', 'SQUEEZE', [input(1, 3, 1, 2)], [3, 2], []);
addOp('of one axis', 'SQUEEZE', [input(1, 3, 1, 2)], [1, 3, 2], [Int32Array.of(-2)]);
addOp('', 'EXPAND_DIMS', [input(3, 2), ints([-2], [])], [3, 1, 2]);

addOp('of height and width', 'MEAN', [image(), ints([2, 1])], [2, 6], [0]);
addOp('that keeps its rank', 'MEAN', [image(), ints([1, -2])], [2, 1, 1, 6], [1]);
addOp('of other axes', 'MEAN', [image(), ints([0, -1, 3])], [7, 10], [0]);
addOp('of one axis', 'MEAN', [input(3, 5, 4), ints([1], [])], [3, 1, 4], [1]);

const CORNERS = {
  asymmetric: [0, 0],
  aligned: [1, 0],
  'half-pixel': [0, 1],
  'aligned half-pixel': [1, 1],
};
// In the last three, float32 rounds some place to the other side of a cell's edge.
// prettier-ignore
const RESIZES = [[[7, 10], [14, 20]], [[7, 10], [13, 4]], [[7, 10], [1, 37]], [[26, 2], [11, 83]], [[14, 26], [46, 22]], [[2, 14], [41, 23]]];
for (const [corners, flags] of Object.entries(CORNERS)) {
  for (const [from, to] of RESIZES) {
    const [operands, shape] = [
      [input(2, ...from, 3), ints(to)],
      [2, ...to, 3],
    ];
    const detail = `${corners} from ${from.join('x')} to ${to.join('x')}`;
    addOp(detail, 'RESIZE_NEAREST_NEIGHBOR', operands, shape, flags);
    addOp(detail, 'RESIZE_BILINEAR', operands, shape, [undefined, undefined, ...flags]);
  }
}
addOp('', 'DEPTH_TO_SPACE', [input(2, 3, 4, 18)], [2, 9, 12, 2], [3]);

const [left, right] = [{ ...image(), name: 'größe' }, input(6)];
const sum = { ...op('ADD', [left, right], IMAGE, [NONE]), name: 'sum' };
const gated = op('MUL', [op('LOGISTIC', [sum], IMAGE), left], IMAGE, [NONE]);
const ports = graphOf(gated, sum);
samples.push({ name: 'several ports', graph: { ...ports, inputs: ports.inputs.toReversed() } });
