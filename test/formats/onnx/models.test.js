// What docs/models.md says of every model, tried on ONNX files.
import { compileOnnx } from 'lanewise/onnx';
import { inProject } from '../../../js/scripts/paths.js';
import {
  expectBadArgument,
  refusalOf,
  thrownBy,
  withFreshInstance,
} from '../../support/instance.js';
import { outputIn } from '../../support/processes.js';
import { floats, longs, node, noise, onnxFile, tensor } from './files.js';
import { assertMatchesPeer } from './peer.js';

let lw;
withFreshInstance((instance) => (lw = instance));

const compile = (model, options) => compileOnnx(lw, onnxFile(model), options);
const valuesOf = ({ data }) => Array.from(data, Number);

const DIFFERENCE = {
  inputs: { data: { shape: ['rows', 2] }, shape: { shape: [2] } },
  nodes: ['between = Sub(data, shape)', 'y = Abs(between)', 'total = ReduceSum(y)'],
  outputs: { y: { shape: ['rows', 2] }, total: { shape: [1, 1] } },
};

const CHANNELS = 256;
const WEIGHT_BYTES = 4 * CHANNELS * CHANNELS;

/** Like a reader of text: any width, and weights that are much larger than its tensors. */
const reader = (width) => ({
  inputs: { x: { shape: [1, CHANNELS, 1, width] } },
  weights: {
    filter: noise([CHANNELS, CHANNELS, 1, 1]),
    table: noise([CHANNELS, CHANNELS], 0.01),
    axis: longs([2]),
  },
  nodes: [
    'a = Conv(x, filter)',
    'b = Tanh(a)',
    'c = Squeeze(b, axis)',
    node('d = Transpose(c)', { perm: [0, 2, 1] }),
    'y = MatMul(d, table)',
  ],
});
const lineOf = (width) => noise([1, CHANNELS, 1, width]);

describe('ports', () => {
  test('take and give tensors by name, even "data" and "shape", or by position', () => {
    const model = compile(DIFFERENCE);
    const [data, shape] = [floats([1, 2, 3, 9], [2, 2]), floats([2, 4])];
    const { y, total } = model.run({ data, shape });
    expect([y.shape, valuesOf(y), valuesOf(total)]).toEqual([[2, 2], [1, 2, 1, 5], [9]]);
    expect(model.run(data, shape)).toEqual([y, total]);
    expectBadArgument(
      thrownBy(() => model.run({ data })),
      'shape',
    );
    expectBadArgument(
      thrownBy(() => model.run({ data, shape, other: data })),
      'other',
    );
  });

  test('have a string for each open size, and no shape until it is known', () => {
    const shape = ['batch', -1, null, '?', 3];
    const { inputs, outputs } = compile({ inputs: { x: { shape } }, nodes: ['y = Neg(x)'] });
    expect([inputs[0].signature, inputs[0].shape]).toEqual([['batch', '?', '?', '?', 3], null]);
    expect([outputs[0].signature, outputs[0].shape]).toEqual([null, null]);
  });

  test("keep the file's types, and a scalar has no dimensions", () => {
    const inputs = { x: { dtype: 'bool', shape: [] } };
    const model = compile({
      inputs,
      nodes: [node('y = Cast(x)', { to: 7 })],
      outputs: { y: { dtype: 'int64' } },
    });
    expect([...model.inputs, ...model.outputs]).toMatchObject([
      { name: 'x', dtype: 'bool', shape: [] },
      { name: 'y', dtype: 'int64', shape: [] },
    ]);
    expect(model.run(Uint8Array.of(1))[0].data).toEqual(BigInt64Array.of(1n));
  });

  test('have the layout that their operators name, or none', () => {
    const layoutsOf = (...nodes) => {
      const { inputs, outputs } = compile({ inputs: { x: { shape: [1, 3, 3, 3] } }, nodes });
      return [inputs[0].layout, outputs[0].layout];
    };
    const pool = (call) => node(call, { kernel_shape: [2, 2] });
    expect(layoutsOf('a = Neg(x)', pool('y = MaxPool(a)'))).toEqual(['nchw', 'nchw']);
    expect(layoutsOf('y = Neg(x)')).toEqual([null, null]);
    expect(
      layoutsOf(node('a = Transpose(x)', { perm: [0, 3, 1, 2] }), pool('y = MaxPool(a)'))[0],
    ).not.toBe('nchw');
  });

  test('leave out weights that are listed as inputs', () => {
    const model = compile({
      inputs: { w: floats([0]), x: floats([0]) },
      weights: { w: floats([5]) },
      nodes: ['y = Add(x, w)'],
    });
    expect(model.inputs.map(({ name }) => name)).toEqual(['x']);
    expect(valuesOf(model.run(Float32Array.of(1))[0])).toEqual([6]);
  });

  test("have an output's true shape where the declared one is stale", () => {
    const model = compile({
      inputs: { x: { shape: ['n'] } },
      nodes: ['y = Neg(x)'],
      outputs: { y: { shape: [1] } },
    });
    expect(model.outputs[0].shape).toBeNull();
    expect(model.run(floats([1, 2, 3]))[0].shape).toEqual([3]);
    expect(model.outputs[0].shape).toEqual([3]);
  });
});

describe('open sizes', () => {
  test('are settled by `shapes` or `resize`, which ports survive', () => {
    const model = compile(DIFFERENCE, { shapes: { data: [1, 2] } });
    const [[data, shape], [y]] = [model.inputs, model.outputs];
    expect([data.shape, y.shape]).toEqual([
      [1, 2],
      [1, 2],
    ]);
    shape.write(Float32Array.of(1, 1));
    model.resize({ data: [2, 2] });
    data.write(Float32Array.of(4, 5, 6, 7));
    model.invoke();
    expect([y.shape, Array.from(y.read())]).toEqual([
      [2, 2],
      [3, 4, 5, 6],
    ]);
  });

  test('refuse a shape that does not fit the signature, and an unknown name', () => {
    const model = compile(DIFFERENCE, { shapes: { data: [1, 2] } });
    expectBadArgument(
      refusalOf(lw, () => model.resize({ data: [1, 3] })),
      'data',
      '[rows, 2]',
    );
    expectBadArgument(
      refusalOf(lw, () => model.resize({ image: [1, 2] })),
      'image',
    );
    expectBadArgument(
      refusalOf(lw, () => compile(DIFFERENCE, { shapes: { data: [2] } })),
      'data',
    );
    expect(model.inputs[0].shape).toEqual([1, 2]);
  });

  test('say which input has no shape yet', () => {
    expectBadArgument(
      thrownBy(() => compile(DIFFERENCE).invoke()),
      'data',
    );
  });

  test('leave the model usable after a shape that its operators cannot take', () => {
    const model = compile({
      inputs: { x: { shape: ['n'] } },
      weights: { pairs: longs([-1, 2]) },
      nodes: ['y = Reshape(x, pairs)'],
    });
    expect(model.run(noise([4]))[0].shape).toEqual([2, 2]);
    expectBadArgument(
      refusalOf(lw, () => model.run(noise([5]))),
      'Reshape',
    );
    expect(model.run(noise([6]))[0].shape).toEqual([3, 2]);
  });

  test('give the right result at each new size, and at one that comes back', () => {
    const feeds = [3, 1, 17, 3, 40, 2, 5, 6, 7, 8, 9, 3].map((width) => ({ x: lineOf(width) }));
    const tolerance = { relative: 1e-4, absolute: 1e-4 };
    return assertMatchesPeer([lw], onnxFile(reader('width')), feeds, { tolerance });
  });

  test('do not share a filter that was packed for an image smaller than itself', () => {
    const model = {
      inputs: { x: { shape: [1, 8, 'h', 'w'] } },
      weights: { w: noise([8, 8, 3, 3]) },
      nodes: [node('y = Conv(x, w)', { pads: [1, 1, 1, 1] })],
    };
    const feeds = [
      [1, 1],
      [1, 5],
      [6, 6],
      [1, 1],
    ].map((size) => ({ x: noise([1, 8, ...size]) }));
    return assertMatchesPeer([lw], onnxFile(model), feeds);
  });

  test('keep memory flat when each call has a new width', () => {
    const model = compile(reader('width'));
    function peakOver(widths) {
      return Math.max(...widths.map((width) => (model.run(lineOf(width)), lw.bytesInUse)));
    }
    const falling = Array.from({ length: 120 }, (_, index) => 130 - index);
    expect(peakOver(falling.slice(0, 20))).toBeGreaterThanOrEqual(peakOver(falling.slice(20)));
  });

  test('share packed weights', () => {
    const model = compile(reader('width'));
    model.run(lineOf(8));
    const before = lw.bytesInUse;
    model.run(lineOf(9));
    model.run(lineOf(10));
    expect(lw.bytesInUse - before).toBeLessThan(WEIGHT_BYTES);
  });
});

describe('memory', () => {
  test('a model without open sizes holds its weights once', () => {
    const before = lw.bytesInUse;
    compile(reader(4));
    expect(lw.bytesInUse - before).toBeGreaterThan(2 * WEIGHT_BYTES);
    expect(lw.bytesInUse - before).toBeLessThan(2.5 * WEIGHT_BYTES);
  });

  test('dispose frees everything, twice over, and the model then refuses', () => {
    const before = lw.bytesInUse;
    const model = compile(reader('width'));
    for (const width of [1, 2, 3]) model.run(lineOf(width));
    model.dispose();
    model[Symbol.dispose ?? 'dispose']();
    expect(lw.bytesInUse).toBe(before);
    const calls = [
      () => model.run(lineOf(1)),
      () => model.run(lineOf(9)),
      () => model.invoke(),
      () => model.resize({ x: lineOf(5).shape }),
      () => model.outputs[0].read(),
    ];
    for (const call of calls) expect(refusalOf(lw, call).code).toBe('disposed');
  });

  test('a model keeps no reference to its file', () => {
    const command = [process.execPath, '--expose-gc', 'test/formats/onnx/held-files.js'];
    expect(JSON.parse(outputIn(inProject(), command))).toEqual([]);
  });

  test('the file may change once it is compiled', () => {
    const file = onnxFile(reader('width'));
    const expected = compileOnnx(lw, file).run(lineOf(3));
    const model = compileOnnx(lw, file);
    file.fill(0);
    expect(model.run(lineOf(3))).toEqual(expected);
  });

  test('maxBytes and maxOperations hold for each shape', () => {
    for (const [limits, code] of [
      [{ maxBytes: 8 * WEIGHT_BYTES }, 'out-of-memory'],
      [{ maxOperations: 1e7 }, 'unsupported-model'],
    ]) {
      const model = compile(reader('width'), limits);
      const expected = model.run(lineOf(4));
      const error = refusalOf(lw, () => model.run(lineOf(4000)));
      expect([error.code, error.message]).toEqual([
        code,
        expect.stringContaining(Object.keys(limits)[0]),
      ]);
      expect(model.run(lineOf(4))).toEqual(expected);
    }
  });

  test('maxBytes counts weights before any shape is known', () => {
    const error = refusalOf(lw, () => compile(reader('width'), { maxBytes: WEIGHT_BYTES }));
    expect(error.code).toBe('out-of-memory');
  });
});

describe('the option `outputs`', () => {
  test('gives any tensors, in the order named', () => {
    const model = compile(DIFFERENCE, { outputs: ['total', 'between'] });
    expect(model.outputs.map(({ name }) => name)).toEqual(['total', 'between']);
    expect(model.run(floats([1, 5], [1, 2]), floats([2, 4])).map(valuesOf)).toEqual([[2], [-1, 1]]);
  });

  test('needs no operator that they do not', () => {
    const model = { inputs: { x: floats([0]) }, nodes: ['a = Neg(x)', 'y = Det(a)'] };
    expect(refusalOf(lw, () => compile(model)).code).toBe('unsupported-model');
    expect(valuesOf(compile(model, { outputs: ['a'] }).run(floats([2]))[0])).toEqual([-2]);
  });

  test('gives halves where the file declares them', () => {
    const half = { dtype: 'float16', shape: [1] };
    const model = {
      inputs: { x: half },
      nodes: ['a = Neg(x)', 'y = Abs(a)'],
      values: { a: half },
      outputs: { y: half },
    };
    expect(compile(model, { outputs: ['a'] }).outputs[0].dtype).toBe('float16');
  });

  test('refuses an unknown name', () => {
    expectBadArgument(
      refusalOf(lw, () => compile(DIFFERENCE, { outputs: ['logits'] })),
      'logits',
    );
  });
});

describe('values that steer', () => {
  const x = noise([12]);
  const matches = (model, feeds) => assertMatchesPeer([lw], onnxFile(model), feeds);
  const RESHAPED = {
    inputs: { x, sizes: longs([0, 0]) },
    nodes: ['a = Exp(x)', 'absolute = Abs(sizes)', 'b = Reshape(a, absolute)', 'y = Softmax(b)'],
  };

  test('a computed shape', () =>
    matches(
      RESHAPED,
      [
        [3, 4],
        [-2, 6],
        [-2, 6],
        [3, 4],
      ].map((sizes) => ({ x, sizes: longs(sizes) })),
    ));

  test('a filter', () => {
    const image = noise([1, 2, 4, 4]);
    const feeds = [0, 1, 0].map((mean) => ({ x: image, w: noise([3, 2, 3, 3], mean) }));
    return matches({ inputs: feeds[0], nodes: ['y = Conv(x, w)'] }, feeds);
  });

  test('a condition that depends on the data, after which other data go on', () => {
    const branch = (call) => ({ nodes: [`result = ${call}`], outputs: { result: {} } });
    const model = {
      inputs: { x },
      weights: { zero: floats(0) },
      nodes: [
        'a = Sin(x)',
        'sum = ReduceSum(a)',
        'positive = Greater(sum, zero)',
        node('y = If(positive)', {
          then_branch: branch('Exp(a)'),
          else_branch: branch('ReduceMax(x)'),
        }),
      ],
    };
    return matches(
      model,
      [1, -1, -1.5, 0.9].map((mean) => ({ x: noise([12], mean) })),
    );
  });

  test('the count of an output, one after another', () => {
    const model = {
      inputs: { x: tensor('bool', [0, 0, 0, 0]) },
      nodes: ['first = NonZero(x)', 'y = NonZero(first)'],
      outputs: { first: { dtype: 'int64' }, y: { dtype: 'int64' } },
    };
    const runs = [
      [1, 0, 1, 1],
      [0, 1, 1, 1],
      [0, 0, 0, 0],
      [1, 0, 0, 0],
      [1, 0, 1, 1],
    ];
    return matches(
      model,
      runs.map((bits) => ({ x: tensor('bool', bits) })),
    );
  });

  test('work through ports, and `invoke` allocates only to plan again', () => {
    const model = compile(RESHAPED);
    const invokeWith = (...sizes) => {
      model.inputs[1].write(longs(sizes));
      model.invoke();
      return model.outputs[0].shape;
    };
    expect([invokeWith(3, 4), invokeWith(6, 2)]).toEqual([
      [3, 4],
      [6, 2],
    ]);
    const before = lw.bytesInUse;
    expect([invokeWith(6, 2), invokeWith(3, 4), lw.bytesInUse]).toEqual([[6, 2], [3, 4], before]);
  });

  test('a value that does not fit is refused, and the next run works', () => {
    const before = lw.bytesInUse;
    const model = compile(RESHAPED);
    expectBadArgument(
      thrownBy(() => model.run(x, longs([5, 5]))),
      'Reshape',
    );
    expect(model.run(x, longs([1, 12]))[0].shape).toEqual([1, 12]);
    model.dispose();
    expect(lw.bytesInUse).toBe(before);
  });

  test('keep memory flat when each call has a new one', () => {
    const model = compile({
      inputs: { end: longs([0]) },
      weights: { x: noise([1000]), zero: longs([0]) },
      nodes: ['y = Slice(x, zero, end)'],
    });
    const bytes = Array.from(
      { length: 200 },
      (_, index) => (model.run(longs([900 - index])), lw.bytesInUse),
    );
    expect(Math.max(...bytes.slice(40))).toBeLessThanOrEqual(Math.max(...bytes.slice(0, 40)));
  });
});
