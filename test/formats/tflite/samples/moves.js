// The operators that move, pick or make elements.
import {
  cast,
  floats,
  input,
  ints,
  longs,
  NONE,
  op,
  scalar,
  several,
  typed,
  TYPES,
} from '../graphs.js';
import { image, IMAGE, sampleList } from './list.js';

const { samples, add, addOp } = sampleList();
export { samples };

const integers = (...description) => typed('INT32', op(...description));
const number = (value) => ints([value], []);

addOp('', 'TRANSPOSE', [image(), ints([3, 0, 2, 1])], [6, 2, 10, 7]);
addOp('with negative axes', 'TRANSPOSE', [input(2, 3, 4), ints([-1, 0, -2])], [4, 2, 3]);
addOp('', 'SLICE', [image(), ints([1, 2, 0, 3]), ints([1, -1, 4, 2])], [1, 5, 4, 2]);
addOp('with 64-bit sizes', 'SLICE', [input(5), longs([2], [1]), longs([-1], [1])], [3]);

function strided(detail, lists, shape, { begin, end, ellipsis, newAxis, shrink, offset } = {}) {
  const operands = [image(), ...lists.map((list) => ints(list))];
  addOp(detail, 'STRIDED_SLICE', operands, shape, [begin, end, ellipsis, newAxis, shrink, offset]);
}
// prettier-ignore
{
  strided('', [[0, 1, -8, 0], [2, -1, 99, 6], [1, 2, 3, 1]], [2, 3, 3, 6]);
  strided('backwards', [[1, 99, -2, 5], [0, -99, 1, 0], [-1, -2, -3, -1]], [1, 4, 3, 5]);
  strided('with masked bounds', [[1, 3, 3, 3], [1, 5, 5, 5], [1, 1, -1, -2]], [1, 4, 4, 3], { begin: 0b1101, end: 0b1010 });
  strided('of leading axes', [[1, 2], [2, 5], [1, 1]], [1, 3, 10, 6]);
  strided('that drops axes', [[-1, 2, 3], [0, 4, 4], [1, 1, 1]], [2, 6], { shrink: 0b101 });
  strided('to a scalar', [[1, 2, 3, 4], [2, 3, 4, 5], [1, 1, 1, 1]], [], { shrink: 0b1111 });
  strided('with an ellipsis', [[1, 0, 2], [2, 0, 5], [1, 1, 1]], [1, 7, 10, 3], { ellipsis: 0b10 });
  strided('with a new axis', [[0, 0, 2], [2, 0, 5], [1, 1, 1]], [2, 1, 3, 10, 6], { newAxis: 0b10 });
  strided('with every mask', [[0, 4, 0, -2], [0, 0, 0, -1], [1, 2, 1, 1]], [2, 7, 3, 1], { ellipsis: 0b1, end: 0b10, newAxis: 0b100, shrink: 0b1000 });
  strided('with ends as offsets', [[1, 2, 3, 1], [1, 3, 4, 2], [1, 1, 2, 1]], [1, 3, 2, 2], { offset: 1 });
}
const nothing = op('STRIDED_SLICE', [input(4, 3), ints([3]), ints([1]), ints([1])], [0, 3], []);
addOp('with an empty slice', 'CONCATENATION', [nothing, input(2, 3)], [2, 3], [0]);
addOp('', 'REVERSE_V2', [image(), ints([1, 2])], IMAGE);

const [THIRD, ROW] = [
  [2, 7, 10, 2],
  [3, 4],
];
add('SPLIT', ...several(op('SPLIT', [number(-1), image()], [], [3]), THIRD, THIRD, THIRD));
const uneven = op('SPLIT_V', [input(3, 9), ints([2, -1, 3]), number(1)], [], [3]);
add('SPLIT_V', ...several(uneven, [3, 2], [3, 4], [3, 3]));
add('UNPACK', ...several(op('UNPACK', [input(3, 2, 4)], [], [2, -2]), ROW, ROW));
addOp('', 'PACK', [input(3, 4), input(3, 4)], [3, 2, 4], [2, 1]);
addOp('along the last axis', 'PACK', [input(3), floats(3)], [3, 2], [2, -1]);
addOp('of scalars', 'PACK', [input(), scalar(2), input()], [3], [3, 0]);

for (const [mode, name] of ['REFLECT', 'SYMMETRIC'].entries()) {
  addOp(
    name,
    'MIRROR_PAD',
    [image(), ints([0, 1, 2, 3, 4, 0, 1, 5], [4, 2])],
    [3, 12, 14, 12],
    [mode],
  );
}
addOp('with a computed value', 'PADV2', [input(3), ints([1, 2], [1, 2]), input(1)], [6]);
add('PAD of integers', integers('PAD', [cast('INT32', input(3)), ints([1, 2], [1, 2])], [6]));
addOp('', 'TILE', [input(2, 3, 4), ints([2, 1, 3])], [4, 3, 12]);
addOp('', 'BROADCAST_TO', [input(3, 1), ints([2, 3, 4])], [2, 3, 4]);
addOp('', 'SPACE_TO_DEPTH', [input(2, 6, 9, 2)], [2, 2, 3, 18], [3]);
const margins = ints([1, 0, 0, 2], [2, 2]);
addOp('', 'SPACE_TO_BATCH_ND', [image(), ints([2, 3]), margins], [12, 4, 4, 6]);
addOp('', 'BATCH_TO_SPACE_ND', [input(12, 4, 4, 6), ints([2, 3]), margins], IMAGE);
addOp(
  'in one dimension',
  'SPACE_TO_BATCH_ND',
  [input(2, 7, 3), ints([3]), ints([1, 1], [1, 2])],
  [6, 3, 3],
);
addOp(
  'in one dimension',
  'BATCH_TO_SPACE_ND',
  [input(6, 3, 3), ints([3]), ints([2, 0], [1, 2])],
  [2, 7, 3],
);

addOp('', 'GATHER', [image(), ints([9, 0, 3, 3], [2, 2])], [2, 7, 2, 2, 6], [2]);
addOp('of one index', 'GATHER', [image(), longs([4], [])], [2, 7, 10], [-1]);
for (const batches of [1, -1]) {
  const operands = [input(2, 3, 5), ints([4, 0, 1, 2, 2, 3, 0, 0], [2, 4])];
  addOp(`with batch_dims ${batches}`, 'GATHER', operands, [2, 3, 4], [2, batches]);
}
const computed = (...shape) => cast('INT32', op('ABS', [input(...shape)], shape));
addOp('of computed indices', 'GATHER', [floats(8, 3), computed(2, 5)], [2, 5, 3], [0]);
addOp('', 'EMBEDDING_LOOKUP', [computed(5), floats(8, 3)], [5, 3]);
addOp('', 'GATHER_ND', [input(8, 9, 3), computed(4, 2)], [4, 3]);
addOp('with repeats', 'SCATTER_ND', [computed(20, 1), input(20, 3), ints([8, 3])], [8, 3]);
for (const [axis, shape] of [
  [-1, [3, 9, 5]],
  [1, [3, 5, 9]],
]) {
  const operands = [cast('INT32', input(3, 9)), number(5), scalar(2), scalar(-1)];
  addOp(`along axis ${axis}, with indices outside`, 'ONE_HOT', operands, shape, [axis]);
}

addOp('', 'FILL', [ints([2, 3]), input()], [2, 3]);
addOp('of ZEROS_LIKE', 'ADD', [op('ZEROS_LIKE', [image()], IMAGE), input(6)], IMAGE, [NONE]);
const scaled = (x) => op('MUL', [x, input(1)], x.shape, [NONE]);
add('RANGE', scaled(op('RANGE', [1, 2.1, 0.25].map(scalar), [5])));
add('RANGE of integers', scaled(cast('FLOAT32', integers('RANGE', [7, -2, -3].map(number), [3]))));
const shapeOf = (x) => integers('SHAPE', [x], [x.shape.length], [TYPES.INT32]);
add('SHAPE', scaled(cast('FLOAT32', shapeOf(image()))));
add('RANK', op('MUL', [cast('FLOAT32', integers('RANK', [image()], [])), input(1)], [1], [NONE]));
const stretched = integers('BROADCAST_ARGS', [shapeOf(input(3, 1)), ints([2, 1, 4])], [3]);
add('BROADCAST_ARGS', scaled(cast('FLOAT32', stretched)));

const x = image();
const height = integers('STRIDED_SLICE', [shapeOf(x), ints([1]), ints([2]), ints([1])], [1], []);
addOp(
  'to a computed shape',
  'RESHAPE',
  [x, integers('CONCATENATION', [height, ints([-1])], [2], [0])],
  [7, 120],
);

// The number of coordinates depends on the data, and LiteRT.js needs outputs of a fixed size.
const isLarge = typed('BOOL', op('GREATER', [input(5, 9), scalar(2)], [5, 9]));
const coordinates = cast('FLOAT32', typed('INT64', op('WHERE', [isLarge], [1, 2])));
const weighted = op('CUMSUM', [coordinates, number(0)], [1, 2], []);
addOp('of WHERE', 'SUM', [weighted, number(0)], [2], [0]);
