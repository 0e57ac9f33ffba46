// Elementwise operators, reductions and matrix products.
import {
  cast,
  float,
  floats,
  halves,
  input,
  ints,
  longs,
  NONE,
  op,
  RELU,
  RELU6,
  SAME,
  scalar,
  several,
  typed,
  TYPES,
} from '../graphs.js';
import { image, IMAGE, sampleList } from './list.js';

const { samples, add, addOp } = sampleList();
export { samples };

const map = (name, x, ...others) => ({ ...op(name, [x, ...others], x.shape), type: x.type });
const positive = () => map('ABS', image());
const whole = (x = image()) => cast('INT32', x);
const test = (name, x, ...others) => typed('BOOL', op(name, [x, ...others], x.shape));
const above = (level, x = image()) => test('GREATER', x, scalar(level));

for (const name of [
  'ABS',
  'NEG',
  'SIGN',
  'CEIL',
  'FLOOR',
  'SQUARE',
  'EXP',
  'SIN',
  'COS',
  'TANH',
  'ELU',
  'LOG_SOFTMAX',
]) {
  addOp('', name, [image()], IMAGE);
}
for (const name of ['SQRT', 'RSQRT', 'LOG']) addOp('', name, [positive()], IMAGE);
addOp(
  'of halves of whole numbers',
  'ROUND',
  [op('MUL', [map('FLOOR', image()), scalar(0.5)], IMAGE, [NONE])],
  IMAGE,
);
addOp('', 'GELU', [image()], IMAGE, [0]);
addOp('by tanh', 'GELU', [image()], IMAGE, [1]);
addOp('with a negative beta', 'SOFTMAX', [input(3, 5)], [3, 5], [float(-0.5)]);

for (const name of ['MAXIMUM', 'MINIMUM', 'SQUARED_DIFFERENCE', 'FLOOR_DIV', 'FLOOR_MOD']) {
  addOp('', name, [image(), input(10, 1)], IMAGE);
  add(`${name} of integers`, map(name, whole(), ints([3, -3, 2, -2, 5, 1])));
}
addOp('of whole numbers by a tenth', 'FLOOR_DIV', [map('FLOOR', image()), scalar(0.1)], IMAGE);
addOp('with fused RELU6', 'DIV', [image(), input(6)], IMAGE, [RELU6]);
for (const name of ['ADD', 'SUB', 'MUL', 'DIV']) {
  add(`${name} of integers`, typed('INT32', op(name, [whole(), ints([-3])], IMAGE, [NONE])));
}
const longSum = op('ADD', [cast('INT64', image()), longs([2 ** 33], [])], IMAGE, [RELU]);
add(
  'ADD of 64-bit integers',
  cast('FLOAT32', map('FLOOR_MOD', typed('INT64', longSum), longs([1000], []))),
);
addOp('', 'POW', [positive(), floats(6)], IMAGE);
addOp('of negative numbers', 'POW', [image(), scalar(3)], IMAGE);
addOp('', 'ATAN2', [image(), image()], IMAGE);
addOp('on the axes', 'ATAN2', [map('RELU', image()), map('FLOOR', image())], IMAGE);
addOp('', 'ADD_N', [image(), image(), image()], IMAGE);

for (const name of ['EQUAL', 'NOT_EQUAL', 'GREATER', 'GREATER_EQUAL', 'LESS', 'LESS_EQUAL']) {
  add(name, cast('FLOAT32', test(name, map('FLOOR', image()), map('FLOOR', input(6)))));
  add(`${name} of integers`, cast('INT32', test(name, whole(), whole(input(6)))));
}
for (const name of ['LOGICAL_AND', 'LOGICAL_OR'])
  add(name, cast('FLOAT32', test(name, above(0), above(1))));
add('LOGICAL_NOT', cast('FLOAT32', test('LOGICAL_NOT', above(0))));
addOp('', 'SELECT', [above(0), image(), image()], IMAGE);
addOp('of rows', 'SELECT', [above(0, input(6)), input(6, 6), input(6, 6)], [6, 6]);
addOp('', 'SELECT_V2', [above(0, input(6)), input(6, 6), scalar(2)], [6, 6]);
add('CAST to integers', whole());
add('CAST to bytes', cast('UINT8', positive()));
add('CAST to booleans', cast('FLOAT32', cast('BOOL', map('FLOOR', image()))));
addOp('of half constants, in float32', 'MUL', [image(), map('EXP', halves(6))], IMAGE, [NONE]);

for (const name of ['SUM', 'REDUCE_PROD', 'REDUCE_MAX', 'REDUCE_MIN']) {
  addOp('', name, [input(2, 3, 4, 5), ints([0, -2])], [3, 5], [0]);
  const sums = op(name, [whole(input(4, 3)), ints([1], [])], [4, 1], [1]);
  add(`${name} of integers`, typed('INT32', sums));
}
addOp('of everything', 'REDUCE_MAX', [image(), ints([0, 1, 2, 3])], [], [0]);
addOp('of no axis', 'SUM', [input(3, 4), ints([])], [3, 4], [0]);
add('MEAN of integers', typed('INT32', op('MEAN', [whole(input(9, 3)), ints([1])], [9], [0])));
for (const name of ['REDUCE_ANY', 'REDUCE_ALL']) {
  add(name, cast('FLOAT32', typed('BOOL', op(name, [above(0), ints([0])], [7, 10, 6], [0]))));
}
for (const name of ['ARG_MAX', 'ARG_MIN']) {
  const ties = op(name, [map('FLOOR', image()), ints([-2], [])], [2, 7, 6], [TYPES.INT32]);
  add(`${name} with ties`, typed('INT32', ties));
  const long = op(name, [image(), longs([3], [1])], [2, 7, 10], [TYPES.INT64]);
  add(`${name} to int64`, cast('INT32', typed('INT64', long)));
}
const top = op('TOPK_V2', [map('FLOOR', input(3, 20)), ints([7], [])]);
add('TOPK_V2 with ties', ...several(top, [3, 7], { shape: [3, 7], type: TYPES.INT32 }));
for (const flags of ['00', '01', '10', '11']) {
  addOp(`with flags ${flags}`, 'CUMSUM', [image(), ints([-2], [])], IMAGE, [...flags].map(Number));
}
addOp('', 'L2_NORMALIZATION', [image()], IMAGE, [NONE]);
const tiny = op('MUL', [input(40, 2), scalar(1e-7)], [40, 2], [NONE]);
addOp('near its epsilon', 'L2_NORMALIZATION', [tiny], [40, 2], [NONE]);
addOp('', 'L2_POOL_2D', [image()], [2, 4, 4, 6], [SAME, 3, 2, 2, 3, RELU6]);
addOp('', 'LOCAL_RESPONSE_NORMALIZATION', [image()], IMAGE, [2, ...[1.5, 0.1, 0.75].map(float)]);

addOp('', 'BATCH_MATMUL', [input(2, 3, 4), input(2, 4, 5)], [2, 3, 5], [0, 0]);
addOp('that broadcasts', 'BATCH_MATMUL', [input(2, 1, 4, 3), input(3, 4, 5)], [2, 3, 3, 5], [1, 0]);
addOp('by a constant', 'BATCH_MATMUL', [input(2, 3, 4), floats(5, 4)], [2, 3, 5], [0, 1]);
addOp('with computed weights', 'FULLY_CONNECTED', [input(3, 4), input(5, 4), null], [3, 5], [RELU]);
addOp(
  'with a computed bias',
  'FULLY_CONNECTED',
  [input(3, 4), floats(5, 4), input(5)],
  [3, 5],
  [RELU],
);
addOp('with a computed filter', 'CONV_2D', [image(), input(6, 1, 2, 6), floats(6)], IMAGE, [
  SAME,
  1,
  1,
]);
