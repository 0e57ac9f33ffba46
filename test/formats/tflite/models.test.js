// Ports, open sizes and options, as .tflite files express them.
import { compileTflite } from 'lanewise/tflite';
import { tfliteFile } from '../../../bench/peers/tflite-file.js';
import { inProject } from '../../../js/scripts/paths.js';
import { refusalOf, withFreshInstance } from '../../support/instance.js';
import { outputIn } from '../../support/processes.js';
import { randomTensor } from '../../support/random.js';
import {
  cast,
  customOp,
  floats,
  graphOf,
  input,
  ints,
  NONE,
  op,
  SAME,
  scalar,
  typed,
  TYPES,
  VALID,
} from './graphs.js';
import { branch, choice } from './samples/subgraphs.js';

let lw;
withFreshInstance((instance) => (lw = instance));

const fileOf = (...results) => tfliteFile(graphOf(...results));
const named = (name, tensor) => ({ ...tensor, name });
const open = (signature, tensor) => ({
  ...tensor,
  more: [undefined, 0, undefined, Int32Array.from(signature)],
});
const plain = ({ shape, data }) => ({ shape: [...shape], data: [...data] });
const tensor = (shape, ...values) => ({ shape, data: Float32Array.from(values) });

test.each([
  ['FLOAT16', 'float16', Uint16Array.of(0x3c00, 0xc000)],
  ['INT8', 'int8', Int8Array.of(-128, 127)],
  ['UINT8', 'uint8', Uint8Array.of(0, 255)],
  ['INT32', 'int32', Int32Array.of(2 ** 31 - 1, -5)],
  ['INT64', 'int64', BigInt64Array.of(2n ** 60n + 1n, -5n)],
  ['BOOL', 'bool', Uint8Array.of(1, 0)],
])('ports and constants of %s keep their type and values', (type, dtype, data) => {
  const parts = [typed(type, input(2)), typed(type, { shape: [2], data: data.toReversed() })];
  const model = compileTflite(lw, fileOf(typed(type, op('CONCATENATION', parts, [4], [0]))));
  expect([model.inputs[0].dtype, model.outputs[0].dtype]).toEqual([dtype, dtype]);
  const [result] = model.run({ data, shape: [2], dtype });
  expect([...new data.constructor(result.data.buffer)]).toEqual([...data, ...data.toReversed()]);
});

test('a mask of bytes is resized', () => {
  const operands = [typed('UINT8', input(1, 1, 2, 1)), ints([1, 4])];
  const file = fileOf(typed('UINT8', op('RESIZE_NEAREST_NEIGHBOR', operands, [1, 1, 4, 1], [])));
  expect([...compileTflite(lw, file).run(Uint8Array.of(7, 255))[0].data]).toEqual([7, 7, 255, 255]);
});

test('a scalar has the shape [1] at a port, and no dimensions inside', () => {
  const x = input();
  const model = compileTflite(lw, fileOf(op('NEG', [x], []), typed('INT32', op('RANK', [x], []))));
  expect([...model.inputs, ...model.outputs].map(({ shape }) => shape)).toEqual([[1], [1], [1]]);
  expect(model.run(tensor([1], 3)).map(({ data }) => data[0])).toEqual([-3, 0]);
});

test('the shapes that are computed count, and not stale ones in the file', () => {
  const stale = op('RELU', [op('NEG', [input(1, 3)], [7, 7, 7])], [1, 2]);
  const [result] = compileTflite(lw, fileOf(stale)).run(tensor([1, 3], 1, -2, -3));
  expect(plain(result)).toEqual({ shape: [1, 3], data: [0, 2, 3] });
});

test('Convolution2DTransposeBias has the size that MediaPipe gives it, whatever the file declares', () => {
  const operands = [input(1, 1, 3, 1), tensor([1, 1, 3, 1], 1, 10, 100), tensor([1], 0)];
  const file = fileOf(
    customOp('Convolution2DTransposeBias', operands, [1, 1, 6, 1], [SAME + 1, 2, 1]),
  );
  const [result] = compileTflite(lw, file).run(Float32Array.of(1, 2, 3));
  expect(plain(result)).toEqual({ shape: [1, 1, 5, 1], data: [10, 102, 20, 203, 30] });
});

describe('open sizes', () => {
  const rows = (stored) => named('x', open([1, -1, 1, 1], input(1, stored, 1, 1)));
  const pooled = (stored) =>
    fileOf(
      named(
        'y',
        open([1, -1, 1, 1], op('MAX_POOL_2D', [rows(stored)], [1, 1, 1, 1], [VALID, 1, 1, 1, 2])),
      ),
    );
  const x = tensor([1, 4, 1, 1], 1, 5, 2, 3);

  test('start at the stored shape, and follow the input', () => {
    const model = compileTflite(lw, pooled(2));
    expect(model.inputs[0]).toMatchObject({ signature: [1, '?', 1, 1], shape: [1, 2, 1, 1] });
    expect(plain(model.run({ x }).y)).toEqual({ shape: [1, 3, 1, 1], data: [5, 5, 3] });
  });

  test('wait for a shape if the stored one is too small', () => {
    const model = compileTflite(lw, pooled(1));
    expect(model.outputs[0].shape).toBeNull();
    expect([...model.run(x)[0].data]).toEqual([5, 5, 3]);
  });

  test('can be given at the start', () => {
    const model = compileTflite(lw, pooled(1), { shapes: { x: [1, 9, 1, 1] } });
    expect(model.outputs[0].shape).toEqual([1, 8, 1, 1]);
  });

  test('reach the shapes that the model computes', () => {
    const source = rows(1);
    const shape = typed('INT32', op('SHAPE', [source], [4], [TYPES.INT32]));
    const model = compileTflite(lw, fileOf(op('FILL', [shape, scalar(7)], [])));
    expect(plain(model.run(x)[0])).toEqual({ shape: x.shape, data: [7, 7, 7, 7] });
  });
});

test('WHERE gives as many rows as each run finds', () => {
  const model = compileTflite(
    lw,
    fileOf(typed('INT64', op('WHERE', [cast('BOOL', input(2, 2))], [0, 2]))),
  );
  const found = (...values) => plain(model.run(tensor([2, 2], ...values))[0]);
  expect(found(0, 1, 1, 0)).toEqual({ shape: [2, 2], data: [0n, 1n, 1n, 0n] });
  expect(found(0, 0, 0, 0)).toEqual({ shape: [0, 2], data: [] });
  expect(found(0, 0, 0, 1)).toEqual({ shape: [1, 2], data: [1n, 1n] });
});

test('IF follows its condition from run to run, after the file has gone', () => {
  const subgraphs = [branch('ADD'), branch('MUL')];
  const file = tfliteFile({ ...graphOf(...choice(0, input(3, 4))), subgraphs });
  const model = compileTflite(lw, file);
  file.fill(0xff);
  const [weight] = floats(4).data;
  const firstOf = (level) => model.run(tensor([1], level), new Float32Array(12))[0].data[0];
  expect([1, -1, 1].map(firstOf).map(Math.abs)).toEqual([weight, 0, weight].map(Math.abs));
});

test('outputs can be any tensors, and what they do not need may be unsupported', () => {
  const middle = named('middle', op('NEG', [input(2)], [2]));
  const file = fileOf(op('RFFT2D', [middle], [2]));
  const model = compileTflite(lw, file, { outputs: ['middle'] });
  expect(model.outputs.map(({ name }) => name)).toEqual(['middle']);
  expect([...model.run(tensor([2], 1, -2))[0].data]).toEqual([-1, 2]);
  expect(refusalOf(lw, () => compileTflite(lw, file, { outputs: ['muddle'] })).message).toMatch(
    /muddle/,
  );
});

test('algorithm reaches the convolutions', () => {
  const [x, filter] = [randomTensor([1, 32, 32, 64], 1), floats(64, 3, 3, 64)];
  const file = fileOf(op('CONV_2D', [input(...x.shape), filter], x.shape, [SAME, 1, 1, NONE]));
  const direct = lw.conv(x, filter, { padding: 'same', filterLayout: 'ohwi', algorithm: 'direct' });
  const isDirect = (algorithm) =>
    compileTflite(lw, file, { algorithm })
      .run(x)[0]
      .data.every((value, at) => value === direct.data[at]);
  expect(['direct', 'auto'].map(isDirect)).toEqual([true, false]);
});

test('no model keeps its file alive', () => {
  const command = [process.execPath, '--expose-gc', 'test/formats/tflite/kept-files.js'];
  expect(JSON.parse(outputIn(inProject(), command))).toEqual([]);
});
