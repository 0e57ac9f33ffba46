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
  RELU,
  SAME,
  several,
  SIGN_BIT,
  sparse,
  TYPES,
  VALID,
} from './graphs.js';
import { postProcessor, suppression } from './samples/detection.js';
import { lstm, lstmWeights } from './samples/lstms.js';
import { branch, choice } from './samples/subgraphs.js';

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
  const sliced = (...lists) =>
    opFile('STRIDED_SLICE', [image(), ...lists.map((list) => ints(list))], [], []);
  const inBlocks = (name, blocks, margins) =>
    opFile(name, [image(), ints(blocks), ints(margins, [2, 2])], []);
  const withBranches = (...subgraphs) =>
    tfliteFile({ ...graphOf(...choice(0, input(3, 4))), subgraphs });
  function recursive(subgraph) {
    const x = input(3, 4);
    return graphOf(...several(op('IF', [x, x], [], [subgraph, subgraph]), [], []));
  }
  /** Written out, these would be 2^30 operators. */
  const doubling = [...Array(30).keys()].map((index) => recursive(index + 2)).concat(branch('ADD'));

  /** Every operator is made the first, whose inputs are a long list. */
  function withSharedOperands() {
    const file = withTables((_, graph) => {
      graph[3] = [table(0, new Int32Array(20000)), ...Array(200).fill(table())];
    });
    const words = new Int32Array(file.slice().buffer);
    const list = words.findIndex((word, at) => word === 201 && words[at + 1] > 4 * 200);
    for (let index = 1; index < 201; index++) words[list + 1 + index] = words[list + 1] - 4 * index;
    return words;
  }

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
    [/PADV2.*one value/, opFile('PADV2', [input(3), ints([1, 0], [1, 2]), floats(2)], [])],
    [/cannot give \[1, 9, 12, 3\]/, transposed([1, 9, 12, 3])],
    [/cannot give \[1, 8, 12, 4\]/, transposed([1, 8, 12, 4])],
    [/strides must not be 0/, sliced([0], [1], [0])],
    [/slices 5 axes of 4/, sliced(...Array(3).fill(Array(5).fill(1)))],
    [/\(SLICE\).*leaves axis 0/, opFile('SLICE', [input(3), ints([2]), ints([2])], [])],
    [/2 parts do not divide 3/, fileOf(...several(op('SPLIT', [ints([3]), image()]), [], []))],
    [/blocks must divide/, inBlocks('SPACE_TO_BATCH_ND', [3, 3], [0, 0, 0, 0])],
    [/blocks must not be empty/, inBlocks('SPACE_TO_BATCH_ND', [0, 1], [0, 0, 0, 0])],
    [/crops must not be negative/, inBlocks('BATCH_TO_SPACE_ND', [1, 1], [0, -1, 0, 0])],
    [
      /steps of 0 do not lead/,
      opFile(
        'RANGE',
        [0, 5, 0].map((each) => ints([each], [])),
        [],
      ),
    ],
    [/sizes 2 and 3 do not broadcast/, opFile('BROADCAST_ARGS', [ints([2]), ints([3])], [])],
    [/cannot resize to 0/, opFile('RESIZE_BILINEAR', [image(), ints([0, 1])], [], [])],
    [/no scale/, opFile('DEQUANTIZE', [ints([1])], [1])],
    [/options lack h_scale/, fileOf(...postProcessor({ h_scale: 'five' }))],
    [/do not fit 2 classes/, fileOf(...postProcessor({ num_classes: 2 }))],
    [/subgraph index 2 is out of range/, withBranches(branch('ADD'))],
    [/not those of subgraph 2/, withBranches(branch('ADD'), graphOf(conv()))],
    [/nest past the limit of 32/, withBranches(...Array(2).fill(recursive(1)))],
    [/operands are past the limit/, withBranches(...doubling)],
    [/tables list far more than it holds/, withSharedOperands()],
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
    const more = [table(undefined, undefined, Float32Array.of(0.5))];
    const quantized = { shape: [3], type: TYPES.INT8, data: new Uint8Array(3), more };
    const lacking = [
      op('RFFT2D', [op('RFFT2D', [image()], IMAGE)], IMAGE),
      op('WHILE', [{ ...image(), type: TYPES.STRING }], IMAGE),
      customOp('MaxUnpooling2D', [op('DEQUANTIZE', [quantized], [3])], IMAGE, []),
      conv(undefined, [SAME, 1, 1, SIGN_BIT]),
      { shape: IMAGE, operands: [], operator: { code: 999 } },
    ];
    const list =
      'RFFT2D, WHILE, STRING tensors, quantized INT8 tensors, custom operator MaxUnpooling2D, CONV_2D with fused SIGN_BIT, builtin operator 999';
    expectRefused('unsupported-model', fileOf(...lacking), new RegExp(`it uses ${list}$`));
  });

  test.each([
    [/schema version 4/, withTables((model) => (model[0] = 4))],
    [/FLOAT64 inputs or outputs/, unary({ type: TYPES.FLOAT64 })],
    [/type 99 tensors/, unary({ type: 99 })],
    [/rank 7/, unary({ shape: Array(7).fill(1) })],
    [/variable tensors/, unary({ more: [undefined, 1] })],
    [/weights in another file/, unary({ more: [...Array(6), 1] })],
    [/shuffled weights/, opFile('FULLY_CONNECTED', [input(1, 3), floats(2, 3)], [1, 2], [NONE, 1])],
    [/V5 with soft_nms_sigma/, fileOf(...suppression({ most: 3, sigma: 0.5 }))],
    [/LSTM with the activation RELU/, fileOf(lstm({ activation: RELU }))],
    [/LSTM with a projection/, fileOf(lstm({ weights: lstmWeights().with(15, floats(5, 5)) }))],
    [/LSTM with layer normalization/, fileOf(lstm({ more: Array(4).fill(floats(5)) }))],
    [
      /it uses RFFT2D$/,
      tfliteFile({
        ...graphOf(...choice(0, input(3, 4))),
        subgraphs: [branch('ADD'), branch('RFFT2D')],
      }),
    ],
    [
      /with a fused activation/,
      fileOf(customOp('Convolution2DTransposeBias', [image()], IMAGE, [1, 1, 1, 1])),
    ],
  ])('%s', (message, file) => expectRefused('unsupported-model', file, message));
});

describe('absurd sizes are refused before they are allocated:', () => {
  const LARGE = [1, 4096, 4096, 4];
  const alive = (count) => Array.from({ length: count }, () => op('NEG', [input(...LARGE)], LARGE));

  test.each([
    ['an input', opFile('RELU', [input(1, 20000, 20000, 1)], [])],
    ['an input whose size wraps around', opFile('RELU', [input(65536, 65536, 65536, 65536)], [])],
    ['many large results', fileOf(...alive(3))],
    ['a resize', opFile('RESIZE_BILINEAR', [image(), ints([2 ** 28, 1])], [], [])],
    ['padding', opFile('PAD', [input(3), ints([0, 2 ** 28], [1, 2])], [])],
    ['a broadcast', opFile('ADD', [input(20000, 1), input(20000)], [])],
    ['sparse weights', withSparsity((_, __, filter) => (filter.shape = [20000, 1, 1, 20000]))],
    ['a fill', opFile('FILL', [ints([20000, 20000]), input()], [])],
    [
      'a range',
      opFile(
        'RANGE',
        [0, 2 ** 29 - 1, 1].map((each) => ints([each], [])),
        [],
      ),
    ],
  ])('%s', (_, file) => expectRefused('out-of-memory', file, /limit/));

  test('a run without end', () => {
    const shape = [1, 4000, 4000, 1];
    const file = opFile('CONV_2D', [input(...shape), floats(1, 800, 800, 1)], shape, [SAME, 1, 1]);
    expectRefused(
      'unsupported-model',
      file,
      /limit of 10000000000000 \(the option maxOperations\)/,
    );
  });

  test('the same from one pixel, transposed', () => {
    const shape = [1, 1800, 1800, 1];
    const operands = [ints(shape), floats(...shape), input(1, 1, 1, 1)];
    expectRefused(
      'unsupported-model',
      opFile('TRANSPOSE_CONV', operands, shape, [VALID, 1, 1]),
      /maxOperations/,
    );
  });

  test('by limits that the caller can move', () => {
    const file = fileOf(conv());
    const [tensorBytes, multiplyAdds] = [4 * (2 * 72 + 9 + 3), 24 * 9];
    compileTflite(lw, file, { maxBytes: 2 * tensorBytes, maxOperations: 2 * multiplyAdds });
    expectRefused('out-of-memory', file, /maxBytes/, { maxBytes: tensorBytes / 2 });
    expectRefused('unsupported-model', file, /maxOperations/, { maxOperations: multiplyAdds - 1 });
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
