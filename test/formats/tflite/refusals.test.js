import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { compileTflite } from 'lanewise/tflite';
import onnxProto from 'onnx-proto';
import { modelTable, serialize, table, tfliteFile } from '../../../bench/peers/tflite-file.js';
import { inProject } from '../../../js/scripts/paths.js';
import {
  expectBadArgument,
  refusalOf,
  thrownBy,
  withFreshInstance,
} from '../../support/instance.js';
import {
  customOp,
  densified,
  floats,
  graphOf,
  input,
  ints,
  NONE,
  op,
  SAME,
  sparse,
  TANH,
  TYPES,
  VALID,
} from './graphs.js';

let lw;
withFreshInstance((instance) => (lw = instance));

function expectRefused(code, file, message, options) {
  const error = refusalOf(lw, () => compileTflite(lw, file, options));
  expect(error).toMatchObject({ code, message: expect.stringMatching(message) });
}

const IMAGE = [1, 4, 6, 3];
const image = () => input(...IMAGE);
const fileOf = (...results) => tfliteFile(graphOf(...results));
const opFile = (...description) => fileOf(op(...description));
const conv = (filter = floats(3, 1, 1, 3), options = [SAME, 1, 1], bias = floats(3)) =>
  op('CONV_2D', [image(), filter, bias], IMAGE, options);

/** Tensors 0 to 4 are the input, the filter, the bias, the convolution and its ReLU. */
const soundGraph = () => graphOf(op('RELU', [conv()], IMAGE));

function withGraph(change) {
  const graph = soundGraph();
  change(graph);
  return tfliteFile(graph);
}

/** `change` gets the fields of the Model and of its SubGraph. */
function withTables(change) {
  const model = modelTable(soundGraph());
  change(model.fields, model.fields[2][0].fields);
  return serialize(model);
}

/** `change` gets the fields of the SparsityParameters and of their compressed level. */
function withSparsity(change) {
  const filter = sparse([3, 1, 1, 3], { order: [0, 1, 2, 3], compressed: [3] });
  const { fields } = filter.more[2];
  change(fields, fields[2][3].fields, filter);
  return fileOf(conv(densified(filter)));
}

test('the models that the others are made from are sound', () => {
  for (const make of [withGraph, withTables, withSparsity]) {
    expect(
      compileTflite(
        lw,
        make(() => {}),
      ).outputs[0].shape,
    ).toEqual(IMAGE);
  }
});

test.each([
  [/is empty/, new ArrayBuffer(0)],
  [/zip archive.*\.task/, Buffer.from('PK\x03\x04\x14\0\0\0')],
  [/zip archive.*\.task/, Buffer.from('\0\0PK\x03\x04\x14\0\0\0')],
  [/gzip/, gzipSync(fileOf(conv()))],
  [/ONNX model/, onnxProto.onnx.ModelProto.encode({ irVersion: 8, producerName: 'x' }).finish()],
  [/ONNX model/, onnxProto.onnx.ModelProto.encode({ irVersion: 10, graph: {} }).finish()],
  [/HTML/, Buffer.from('\n<!DOCTYPE html><title>404</title>')],
  [/HTML/, Buffer.from('\ufeff<html>')],
  [/JSON/, Buffer.from('{"format": "graph-model"}')],
  [/Git LFS/, Buffer.from('version https://git-lfs.github.com/spec/v1\n')],
  [/is text/, Buffer.from('404: Not Found')],
  [/an image/, readFileSync(inProject('js/examples/portrait.jpg'))],
  [/WebAssembly/, readFileSync(inProject('dist/lanewise-scalar.wasm'))],
  [/lacks the mark 'TFL3'/, new Uint8Array(100)],
])('another kind of file is called what it is: %s', (message, file) =>
  expectRefused('invalid-model', file, message),
);

test('a file cut short anywhere is refused, unless only padding is lost', () => {
  const file = tfliteFile(soundGraph());
  for (let length = 8; length <= file.findLastIndex(Boolean); length++) {
    const { code, message } = thrownBy(() => compileTflite(lw, file.subarray(0, length)));
    expect([length, code, /truncated/.test(message)]).toEqual([length, 'invalid-model', true]);
  }
});

describe('a corrupt model is refused:', () => {
  const operator = (fields) => withGraph((graph) => Object.assign(graph.operators[0], fields));
  const tensor = (index, fields) =>
    withGraph((graph) => Object.assign(graph.tensors[index], fields));
  const ports = (fields) => withGraph((graph) => Object.assign(graph, fields));
  const transposed = (shape) =>
    opFile('TRANSPOSE_CONV', [ints(shape), floats(3, 2, 2, 3), image()], shape, [SAME, 2, 2]);

  test.each([
    [/tensor index 5 is out of range/, operator({ inputs: [0, 5, 2] })],
    [/tensor index -2 is out of range/, operator({ inputs: [-2, 1, 2] })],
    [/tensor index -1 is out of range/, operator({ outputs: [-1] })],
    [/tensor index 99 is out of range/, ports({ inputs: [99] })],
    [/tensor index 77 is out of range/, ports({ outputs: [77] })],
    [/operator code index 2 /, withTables((_, graph) => (graph[3][0].fields[0] = 2))],
    [/buffer index 6 /, withTables((_, graph) => (graph[0][1].fields[2] = 6))],
    [/subgraph index 0 /, withTables((model) => (model[2] = []))],
    [/no schema version/, withTables((model) => (model[0] = 0))],
    [/points outside/, withTables((model) => (model[4][2] = table(undefined, 8n, 2n ** 60n)))],
    [/no outputs/, ports({ outputs: [] })],
    [/'tensor4' is read before.*cycle/, operator({ inputs: [4, 1, 2] })],
    [/'tensor3' is read before.*cycle/, operator({ inputs: [3, 1, 2] })],
    [/'tensor3' is read before.*out of order/, withGraph((graph) => graph.operators.reverse())],
    [/'tensor1' is read before.*lacks data/, tensor(1, { data: undefined })],
    [/'tensor4' is read before/, withGraph((graph) => graph.operators.pop())],
    [/'tensor0' gets its value twice/, operator({ outputs: [0] })],
    [/'tensor1' gets its value twice/, operator({ outputs: [1] })],
    [/'tensor0' gets its value twice/, ports({ inputs: [0, 0] })],
    [/has 32 bytes of data, but FLOAT32.*needs 36/, tensor(1, { data: new Float32Array(8) })],
    [/has 40 bytes of data/, tensor(1, { data: new Float32Array(10) })],
    [/has 36 bytes of data/, tensor(1, { shape: [65536, 65536, 1, 9] })],
    [/negative size/, tensor(0, { shape: [-1, 4, 6, 3] })],
    [/17 dimensions, past the limit of 16/, tensor(0, { shape: Array(17).fill(1) })],
    [
      /100001 operators, past the limit/,
      withTables((_, graph) => (graph[3] = Array(100001).fill(table()))),
    ],
    [
      /400001 tensors, past the limit/,
      withTables((_, graph) => (graph[0] = Array(400001).fill(table()))),
    ],
    [/operator 0 \(CONV_2D\): input 1 is missing/, operator({ inputs: [0] })],
    [/4 inputs and 1 outputs/, operator({ inputs: [0, 1, 2, 2] })],
    [/3 inputs and 0 outputs/, operator({ outputs: [] })],
    [/options of another operator/, operator({ optionsType: 5 })],
    [/CONV_2D.*strides/, operator({ options: undefined })],
    [/CONV_2D.*strides/, operator({ options: [SAME, 1, -1] })],
    [/CONV_2D.*dilations/, operator({ options: [SAME, 1, 1, NONE, 0, 1] })],
    [/neither SAME nor VALID/, operator({ options: [2, 1, 1] })],
    [/CONV_2D.*filter/, fileOf(conv(floats(3, 1, 1, 2)))],
    [/CONV_2D.*filter/, fileOf(conv(floats(3, 3)))],
    [/CONV_2D.*bias/, fileOf(conv(undefined, undefined, floats(2)))],
    [/MAX_POOL_2D/, opFile('MAX_POOL_2D', [image()], [], [VALID, 1, 1, 9, 9])],
    [/\(ADD\)/, opFile('ADD', [image(), floats(2)], IMAGE)],
    [/ADD.*dtypes differ/, opFile('ADD', [image(), ints([1])], IMAGE)],
    [/RESHAPE/, opFile('RESHAPE', [image(), ints([5, -1])], [])],
    [/short list of integers/, opFile('RESHAPE', [image(), floats(2)], [])],
    [/axis 4 is outside rank 4/, opFile('MEAN', [image(), ints([4])], [])],
    [/must hold 8 numbers, not 2/, opFile('PAD', [image(), ints([1, 1])], [])],
    [/\(PAD\)/, opFile('PAD', [input(3), ints([-1, 0], [1, 2])], [])],
    [/pad with one value/, opFile('PADV2', [input(3), ints([1, 0], [1, 2]), floats(2)], [])],
    [/cannot give \[1, 9, 12, 3\]/, transposed([1, 9, 12, 3])],
    [/cannot give \[1, 8, 12, 4\]/, transposed([1, 8, 12, 4])],
    [
      /options are too short/,
      fileOf(customOp('Convolution2DTransposeBias', [image()], IMAGE, [1])),
    ],
  ])('%s', (message, file) => expectRefused('invalid-model', file, message));

  test.each([
    ['an order with a repeat', (fields) => (fields[0][0] = 1)],
    ['a level too few', (fields) => fields[2].pop()],
    ['a dense level of another size', (fields) => (fields[2][0].fields[1] = 2 ** 30)],
    ['an unknown format', (_, level) => (level[0] = 2)],
    ['an unknown index type', (_, level) => (level[2] = 4)],
    ['too few segments', (_, level) => (level[3] = table(Int32Array.of(0, 1)))],
    ['a segment that runs backwards', (_, level) => (level[3].fields[0][1] = -1)],
    ['a huge segment', (_, level) => (level[3].fields[0][3] = 2 ** 31 - 1)],
    ['an index past its dimension', (_, level) => (level[5].fields[0][0] = 3)],
    ['a negative index', (_, level) => (level[5].fields[0][0] = -1)],
    ['too few values', (_, __, filter) => (filter.data = filter.data.subarray(1))],
    [
      'a block of size 0',
      (fields) => {
        fields.splice(0, 2, Int32Array.of(0, 1, 2, 3, 4), Int32Array.of(0));
        fields[2].push(table(0, 0));
      },
    ],
  ])('sparse weights with %s', (_, change) =>
    expectRefused('invalid-model', withSparsity(change), /index of sparse tensor 'tensor1'/),
  );
});

describe('a model that lanewise cannot run is refused:', () => {
  const unary = (fields) => opFile('RELU', [{ ...image(), ...fields }], IMAGE);

  test('with every operator and type that it lacks, once each', () => {
    const quantized = { shape: [3], type: TYPES.INT8, data: new Uint8Array(3) };
    const lacking = [
      op('TANH', [op('TANH', [image()], IMAGE)], IMAGE),
      op('GELU', [{ ...image(), type: TYPES.UINT8 }], IMAGE),
      customOp('MaxUnpooling2D', [op('DEQUANTIZE', [quantized], [3])], IMAGE, []),
      conv(undefined, [SAME, 1, 1, TANH]),
      { shape: IMAGE, operands: [], operator: { code: 999 } },
    ];
    const list =
      'TANH, GELU, UINT8 tensors, INT8 tensors, custom operator MaxUnpooling2D, CONV_2D with fused TANH, builtin operator 999';
    expectRefused('unsupported-model', fileOf(...lacking), new RegExp(`it uses ${list}$`));
  });

  test.each([
    [/schema version 4/, withTables((model) => (model[0] = 4))],
    [/FLOAT16 tensors/, unary({ type: TYPES.FLOAT16 })],
    [/INT32 tensors/, unary({ type: TYPES.INT32 })],
    [/type 99 tensors/, unary({ type: 99 })],
    [/rank 7/, unary({ shape: Array(7).fill(1) })],
    [/without elements/, unary({ shape: [0, 3] })],
    [/variable tensors/, unary({ more: [undefined, 1] })],
    [/weights in another file/, unary({ more: [...Array(6), 1] })],
    [/shuffled weights/, opFile('FULLY_CONNECTED', [input(1, 3), floats(2, 3)], [1, 2], [NONE, 1])],
    [
      /both align_corners and half/,
      opFile('RESIZE_NEAREST_NEIGHBOR', [image(), ints([4, 6])], IMAGE, [1, 1]),
    ],
    [
      /with a fused activation/,
      fileOf(customOp('Convolution2DTransposeBias', [image()], IMAGE, [1, 1, 1, 1])),
    ],
  ])('%s', (message, file) => expectRefused('unsupported-model', file, message));
});

describe('absurd sizes are refused before they are allocated:', () => {
  const LARGE = [1, 4096, 4096, 4];
  const chain = (length) => (length ? op('LOGISTIC', [chain(length - 1)], LARGE) : input(...LARGE));

  test.each([
    ['an input', opFile('RELU', [input(1, 20000, 20000, 1)], [])],
    ['an input whose size wraps around', opFile('RELU', [input(65536, 65536, 65536, 65536)], [])],
    ['many large results', fileOf(chain(4))],
    ['a resize', opFile('RESIZE_BILINEAR', [image(), ints([2 ** 28, 1])], [], [])],
    ['padding', opFile('PAD', [input(3), ints([0, 2 ** 28], [1, 2])], [])],
    ['a broadcast', opFile('ADD', [input(20000, 1), input(20000)], [])],
    ['sparse weights', withSparsity((_, __, filter) => (filter.shape = [20000, 1, 1, 20000]))],
    [
      'the windows of a vast filter',
      opFile('CONV_2D', [input(1, 8, 8, 1), floats(1, 2100, 2100, 1)], [], [SAME, 1, 1]),
    ],
  ])('%s', (_, file) => expectRefused('out-of-memory', file, /limit/));

  test('a run without end', () => {
    const shape = [1, 2000, 2000, 1];
    const file = opFile('CONV_2D', [input(...shape), floats(1, 200, 200, 1)], shape, [SAME, 1, 1]);
    expectRefused('unsupported-model', file, /limit of 100000000000 \(the option maxOperations\)/);
  });

  test('the same from one pixel, transposed', () => {
    const shape = [1, 600, 600, 1];
    const operands = [ints(shape), floats(...shape), input(1, 1, 1, 1)];
    expectRefused(
      'unsupported-model',
      opFile('TRANSPOSE_CONV', operands, shape, [VALID, 1, 1]),
      /maxOperations/,
    );
  });

  test('by limits that the caller can move', () => {
    const file = fileOf(conv());
    // The input, the result and its port, the filter and the bias.
    const [maxBytes, maxOperations] = [4 * (3 * 72 + 9 + 3), 24 * 9];
    compileTflite(lw, file, { maxBytes, maxOperations });
    expectRefused('out-of-memory', file, /maxBytes/, { maxBytes: maxBytes - 1 });
    expectRefused('unsupported-model', file, /maxOperations/, { maxOperations: maxOperations - 1 });
  });
});

test.each([
  [/first argument.*await load/, () => compileTflite(Promise.resolve(lw), fileOf(conv()))],
  [/bytes.*not 'model\.tflite'/, () => compileTflite(lw, 'model.tflite')],
  [/bytes.*not a Promise/, () => compileTflite(lw, Promise.resolve())],
  [/bytes.*not undefined/, () => compileTflite(lw)],
  [/unknown 'maxMemory'/, () => compileTflite(lw, fileOf(conv()), { maxMemory: 1 })],
  [/maxBytes must be a number/, () => compileTflite(lw, fileOf(conv()), { maxBytes: NaN })],
])('a bad argument is named: %s', (message, call) =>
  expectBadArgument(refusalOf(lw, call), message),
);

test('a disposed instance is not blamed on the model', () => {
  lw.dispose();
  expect(thrownBy(() => compileTflite(lw, fileOf(conv()))).code).toBe('disposed');
});
