import { compileOnnx } from 'lanewise/onnx';
import { expectBadArgument, refusalOf, withFreshInstance } from '../../support/instance.js';
import {
  bytesOf,
  encode,
  floats,
  longs,
  modelProto,
  node,
  noise,
  onnxFile,
  tensor,
} from './files.js';

let lw;
withFreshInstance((instance) => (lw = instance));

const x = noise([1, 2, 4, 4]);
const fileOf = (nodes, rest) => onnxFile({ inputs: { x }, nodes, ...rest });
const text = (content) => new TextEncoder().encode(content);

function expectRefusal(code, file, mentions, options) {
  const error = refusalOf(lw, () => compileOnnx(lw, file, options));
  expect([error.name, error.code]).toEqual(['RangeError', code]);
  for (const mention of [mentions].flat()) expect(error.message).toMatch(mention);
  return error;
}

const ifNode = (call, nodes) => {
  const branch = { nodes, outputs: { result: {} } };
  return node(call, {
    then_branch: branch,
    else_branch: { nodes: ['result = Neg(x)'], outputs: { result: {} } },
  });
};
const yes = tensor('bool', 1);

describe('a file of another kind is called what it is', () => {
  test.each([
    ['empty', new Uint8Array()],
    [
      'Git LFS pointer',
      text('version https://git-lfs.github.com/spec/v1\noid sha256:12ab\nsize 9\n'),
    ],
    ['HTML', text('<!DOCTYPE html><title>404</title>')],
    ['HTML', text('\n\n<html></html>')],
    ['JSON', text('{"error":"Entry not found"}')],
    ['.ort', text('\x14\0\0\0ORTM\0\0\0\0')],
    ['compileTflite', text('\x1c\0\0\0TFL3\0\0\0\0')],
  ])('%s', (kind, file) => void expectRefusal('invalid-model', file, kind));
});

describe('an invalid file', () => {
  test('cut short anywhere', () => {
    const file = fileOf(['y = Add(x, w)'], { weights: { w: noise([4]) } });
    // The last field names a domain that this model does not use.
    const needed = file.length - 11;
    for (let end = 1; end < needed; end++)
      expectRefusal('invalid-model', file.subarray(0, end), 'ONNX');
  });

  const withWeights = (w) => fileOf(['y = Add(x, w)'], { weights: { w } });
  const calling = (functions) => fileOf(['y = local.F(x)'], { functions });
  test.each([
    ['nothing gives', fileOf(['y = Add(x, other)'])],
    ['nothing gives', fileOf([])],
    ['two tensors', fileOf(['y = Neg(x)', 'y = Abs(x)'])],
    ['its own result', fileOf(['a = Neg(y)', 'y = Neg(a)'])],
    ['names no opset', fileOf(['y = Neg(x)'], { opset: 0 })],
    ["lacks its attribute 'axis'", fileOf(['y = Concat(x, x)'])],
    ["lacks its attribute 'value'", fileOf(['y = Constant()'])],
    ['not of type int', fileOf([node('y = Concat(x, x)', { axis: 'last' })])],
    ["cannot be 'mirror'", fileOf([node('y = Pad(x)', { mode: 'mirror' })])],
    ['strides', fileOf([node('y = MaxPool(x)', { kernel_shape: [2, 2], strides: [0, 1] })])],
    ['node 0 (Add)', fileOf(['y = Add(x)'])],
    ['node 0 (Add)', withWeights(noise([3]))],
    ['node 0 (Add)', withWeights(longs([1]))],
    ['node 0 (Neg)', fileOf(['a, y = Neg(x)'])],
    ['do not fit', withWeights({ ...noise([3]), shape: [4] })],
    ['do not fit', withWeights({ ...noise([4]), shape: [2 ** 40] })],
    ['do not fit', withWeights({ ...noise([4]), shape: [-2, -2] })],
    ['do not fit', withWeights({ ...longs([0]), fields: { int64Data: [1, 2] } })],
    ['calls itself', calling({ 'b = F(a)': ['b = local.G(a)'], 'b = G(a)': ['b = local.F(a)'] })],
    ['equation', fileOf([node('y = Einsum(x)', { equation: 'abcd->e' })])],
  ])('%s', (mention, file) => void expectRefusal('invalid-model', file, mention));
});

describe('a model that needs what lanewise lacks', () => {
  test('is told all of it at once, also what is inside branches and functions', () => {
    const nodes = [
      'a = Det(x)',
      'b = com.microsoft.MatMulNBits(a)',
      'c = Add(b, small)',
      ifNode('d = If(yes)', ['result = Loop(c)']),
      'e = local.F(d)',
      'y = Unique(e)',
      'unneeded = Hardmax(x)',
    ];
    const weights = { yes, small: tensor('int16', [1]) };
    const file = fileOf(nodes, { weights, functions: { 'b = F(a)': ['b = RandomNormalLike(a)'] } });
    const lacks = [
      'Det',
      'com.microsoft.MatMulNBits',
      'int16',
      'Loop',
      'RandomNormalLike',
      'Unique',
    ];
    expect(expectRefusal('unsupported-model', file, lacks).message).not.toMatch('Hardmax');
  });

  const pool = (call, sizes = [2, 2]) => node(call, { kernel_shape: sizes });
  test.each([
    ['opset 6', fileOf(['y = Neg(x)'], { opset: 6 })],
    ['opset 99', fileOf(['y = Neg(x)'], { opset: 99 })],
    ['toString', fileOf(['y = toString(x)'])],
    ["Relu with the attribute 'leak'", fileOf([node('y = Relu(x)', { leak: 1 })])],
    ["MaxPool's indices", fileOf([pool('a, y = MaxPool(x)')])],
    ['three dimensions', fileOf([pool('y = MaxPool(x)', [1, 1, 1])])],
    ['training', fileOf([node('y = BatchNormalization(x, x, x, x, x)', { training_mode: 1 })])],
    ['training', fileOf(['y = Dropout(x, , yes)'], { weights: { yes } })],
    ['string', fileOf([node('y = Cast(x)', { to: 8 })])],
    ['value_string', fileOf([node('y = Constant()', { value_string: 'text' })])],
    [
      'float64',
      fileOf([node('y = Cast(x)', { to: 11 })], { outputs: { y: { dtype: 'float64' } } }),
    ],
    ['sequences', fileOf(['y = SplitToSequence(x)'])],
    ['activations', fileOf([node('y = GRU(x, x, x)', { activations: ['Relu', 'Tanh'] })])],
    ['rank 7', onnxFile({ inputs: { x: noise([1, 1, 1, 1, 1, 1, 1]) }, nodes: ['y = Neg(x)'] })],
    ['rank 7', fileOf(['y = Unsqueeze(x, axes)'], { weights: { axes: longs([0, 1, 2]) } })],
  ])('%s', (mention, file) => void expectRefusal('unsupported-model', file, mention));

  test("is not one that only lists MaxPool's indices", () => {
    const [y] = compileOnnx(lw, fileOf([pool('y, indices = MaxPool(x)', [4, 4])])).run(x);
    expect([...y.data]).toEqual(
      [x.data.subarray(0, 16), x.data.subarray(16)].map((plane) => Math.max(...plane)),
    );
  });
});

describe('a small file cannot ask for unbounded work', () => {
  test('by calls that double at each level', () => {
    const level = (depth) => [
      `b = F${depth}(a)`,
      depth === 40 ? ['b = Neg(a)'] : [`c = local.F${depth + 1}(a)`, `b = local.F${depth + 1}(c)`],
    ];
    const functions = Object.fromEntries(Array.from({ length: 41 }, (_, depth) => level(depth)));
    expectRefusal('invalid-model', fileOf(['y = local.F0(x)'], { functions }), '100000 nodes');
  });

  test('by nesting', () => {
    let inner = 'result = Neg(x)';
    for (let depth = 0; depth < 70; depth++) inner = ifNode('result = If(yes)', [inner]);
    expectRefusal(
      'invalid-model',
      fileOf([inner], { outputs: { result: {} }, weights: { yes } }),
      'nested',
    );
  });

  test('by lists of tiny items', () => {
    const proto = modelProto({ inputs: { x }, nodes: ['y = Neg(x)'] });
    proto.graph.node[0].input = new Array(4_000_001).fill('');
    expectRefusal('invalid-model', encode(proto), 'more than');
  });

  test('by tables for resizing, or long lists of sizes', () => {
    const weights = { sizes: longs([1, 2, 4, 2 ** 26]), count: longs([2 ** 26]), one: longs([1]) };
    expectRefusal(
      'unsupported-model',
      fileOf(['y = Resize(x, , , sizes)'], { weights }),
      'resizing',
    );
    const nodes = ['list = Expand(one, count)', 'y = Reshape(x, list)'];
    expectRefusal('invalid-model', fileOf(nodes, { weights }), 'short list');
  });

  test('or memory', () => {
    const weights = { sizes: longs([2 ** 14, 2 ** 14]) };
    expectRefusal(
      'out-of-memory',
      fileOf(['y = ConstantOfShape(sizes)'], { weights }),
      'maxBytes',
      { maxBytes: 1e6 },
    );
  });

  test('but a long chain in reverse order is no trouble', () => {
    const length = 20_000;
    const nodes = Array.from(
      { length },
      (_, index) => `t${index + 1} = Identity(t${index})`,
    ).reverse();
    const file = onnxFile({ inputs: { t0: x }, nodes, outputs: { [`t${length}`]: {} } });
    expect(compileOnnx(lw, file).run(x)[0].data).toEqual(x.data);
  });
});

describe('external data', () => {
  const elsewhere = (entries) => ({
    ...floats([0, 0]),
    fields: {
      dataLocation: 1,
      externalData: Object.entries(entries).map(([key, value]) => ({ key, value })),
    },
  });
  const sumOf = (a, b) =>
    onnxFile({
      inputs: { x: floats([0, 0]) },
      weights: { a: elsewhere(a), b: elsewhere(b) },
      nodes: ['y = Sum(x, a, b)'],
    });
  const file = sumOf(
    { location: '../first.bin', offset: '1', length: '8' },
    { location: 'second' },
  );
  const first = Uint8Array.of(9, ...bytesOf(Float32Array.of(1, 2)), 9);
  const second = Float32Array.of(10, 20).buffer;

  test('are found by their key, at any offset', () => {
    const model = compileOnnx(lw, file, { externalData: { '../first.bin': first, second } });
    expect([...model.run(floats([100, 200]))[0].data]).toEqual([111, 222]);
  });

  test('that are missing are all named', () => {
    expectRefusal('invalid-model', file, ["'../first.bin'", "'second'", 'externalData']);
    expectRefusal('invalid-model', sumOf({ location: 'constructor' }, {}), "'constructor'", {
      externalData: {},
    });
  });

  test('that are too short are named', () => {
    const externalData = { '../first.bin': first.subarray(0, 8), second };
    expectRefusal('invalid-model', file, ["'a'", "8 bytes of the external data '../first.bin'"], {
      externalData,
    });
  });

  test.each(['-8', '0.5', 'x', '1e30'])('cannot start at %s', (offset) => {
    const odd = sumOf({ location: 'second', offset }, { location: 'second' });
    expectRefusal('invalid-model', odd, 'outside', { externalData: { second } });
  });
});

test.each([
  ['first argument', () => compileOnnx({}, fileOf(['y = Neg(x)']))],
  ["the file's bytes", () => compileOnnx(lw, 'model.onnx')],
  ['member', () => compileOnnx(lw, fileOf(['y = Neg(x)']), { member: 'a' })],
  ['externalData', () => compileOnnx(lw, fileOf(['y = Neg(x)']), { externalData: new Map() })],
  [
    "externalData['a']",
    () => compileOnnx(lw, fileOf(['y = Neg(x)']), { externalData: { a: 'a.bin' } }),
  ],
])('a bad argument is refused: %s', (mention, call) =>
  expectBadArgument(refusalOf(lw, call), mention),
);
