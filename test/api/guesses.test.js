// Wherever data could be read in two ways, the result is right or the refusal names what settles it.
import { assertClose } from '../support/compare.js';
import { expectBadArgument, refusalOf, withFreshInstance } from '../support/instance.js';
import { randomTensor } from '../support/random.js';

let lw;
withFreshInstance((instance) => (lw = instance));

const expectRefusal = (action, ...mentions) =>
  expectBadArgument(refusalOf(lw, action), ...mentions);
const outputOf = (build) => lw.compile(build).outputs[0];

describe('an image of NCHW after a channel shuffle', () => {
  const x = randomTensor([1, 8, 6, 6], 1);
  const source = (channel) => (channel % 2) * 4 + (channel >> 1);
  const shuffled = {
    ...x,
    data: x.data.map((_, at) => x.data[source(Math.floor(at / 36)) * 36 + (at % 36)]),
  };
  const shuffle = (g, y) =>
    g.reshape(g.transpose(g.reshape(y, [1, 2, 4, 6, 6]), [0, 2, 1, 3, 4]), x.shape);
  const thereAndBack = (g, y) => g.reshape(g.reshape(y, [1, 2, 4, 6, 6]), x.shape);
  const resultOf = (build, input) =>
    lw.compile((g) => build(g, g.input(x.shape, { layout: 'nchw' }))).run(input)[0];

  describe.each([
    ['maxpool', [], { window: 2 }],
    ['avgpool', [], { window: 2 }],
    ['mean', [], {}],
    ['conv', [randomTensor([6, 8, 3, 3], 2)], {}],
    ['conv', [randomTensor([6, 8, 6, 6], 2)], {}],
    ['dwconv', [randomTensor([8, 1, 3, 3], 2)], {}],
    ['convTranspose', [randomTensor([8, 6, 2, 2], 2)], {}],
    ['resize', [], { size: 4 }],
    ['depthToSpace', [], { blockSize: 2 }],
    ['spaceToDepth', [], { blockSize: 2 }],
    ['instanceNorm', [], {}],
    ['localResponseNorm', [], { size: 3 }],
  ])('given to %s', (name, rest, options) => {
    const use = (g, y, layout) => g[name](y, ...rest, { ...options, layout });

    test.each([shuffle, thereAndBack])('is refused without a layout', (move) =>
      expectRefusal(() => resultOf((g, y) => use(g, g.abs(move(g, y))), x), /layout/),
    );

    test('is right with one', () => {
      const expected = resultOf(use, shuffled);
      const tolerance = expected.data.map(() => 1e-4);
      assertClose(
        resultOf((g, y) => use(g, shuffle(g, y), 'nchw'), x),
        { ...expected, tolerance },
      );
    });
  });

  test('comes out with no layout, which the next call asks for', () => {
    const result = resultOf(shuffle, x);
    expect(result.layout).toBeNull();
    expectRefusal(() => lw.maxpool(result, { window: 2 }), "layout: 'nchw'");
    expect(lw.maxpool(result, { window: 2, layout: 'nchw' }).shape).toEqual([1, 8, 3, 3]);
  });

  test('has its layout again once it meets an image that kept its own', () => {
    const result = resultOf((g, y) => g.maxpool(g.add(shuffle(g, y), y), { window: 2 }), x);
    expect(result).toMatchObject({ shape: [1, 8, 3, 3], layout: 'nchw' });
  });

  test('is refused also when NCHW is named only later', () => {
    const build = (g, y = g.input(x.shape)) => [
      g.maxpool(thereAndBack(g, y), { window: 2 }),
      g.maxpool(y, { window: 2, layout: 'nchw' }),
    ];
    expectRefusal(() => lw.compile(build), 'earlier operator');
  });
});

describe('in a network that never names NCHW', () => {
  const SHAPE = [1, 4, 6, 8];
  const pooled = (move) => outputOf((g) => g.maxpool(move(g, g.input(SHAPE)), { window: 2 }));

  test('a reshaped image is NHWC', () =>
    expect(pooled((g, x) => g.reshape(g.reshape(x, [24, 8]), SHAPE)).shape).toEqual([1, 2, 3, 8]));

  test.each([
    ['as an image', (g, x) => g.transpose(x, [0, 3, 1, 2])],
    ['as rows', (g, x) => g.reshape(g.transpose(g.reshape(x, [24, 8])), [1, 8, 4, 6])],
  ])('one that was transposed %s is refused', (_, move) =>
    expectRefusal(() => pooled(move), "layout: 'nchw'"),
  );
});

describe.each([
  ['batchNorm', (g, x, layout) => g.batchNorm(x, 0, 1, { layout })],
  ['instanceNorm', (g, x, layout) => g.instanceNorm(x, { layout })],
  ['localResponseNorm', (g, x, layout) => g.localResponseNorm(x, { size: 3, layout })],
])('%s', (_, norm) => {
  const SHAPE = [1, 4, 6, 8];

  test('passes on the layout that it is told', () => {
    const plan = lw.compile((g) => g.maxpool(norm(g, g.input(SHAPE), 'nchw'), { window: 2 }));
    expect(plan.outputs[0].shape).toEqual([1, 4, 3, 4]);
    expect(plan.inputs[0].layout).toBe('nchw');
    expect(plan.profile().map(({ name }) => name)).not.toContain('mean');
  });

  test('is not contradicted after it has taken NHWC', () =>
    expectRefusal(
      () => lw.compile((g) => g.mean(norm(g, g.input(SHAPE)), { layout: 'nchw' })),
      'contradicts',
    ));

  test('asks for the layout of a sequence', () => {
    expectRefusal(() => lw.compile((g) => norm(g, g.input([1, 4, 6]))), /layout/);
    expect(outputOf((g) => norm(g, g.input([1, 4, 6]), 'nchw')).shape).toEqual([1, 4, 6]);
  });
});

describe("a tensor with ONNX Runtime's dims", () => {
  const tensorOf = (dims) => ({ data: randomTensor(dims, 1).data, dims, type: 'float32' });
  const photo = tensorOf([1, 3, 224, 224]);

  test.each(['maxpool', 'avgpool'])('needs a layout for %s', (name) => {
    expectRefusal(() => lw[name](photo, { window: 2 }), "layout: 'nchw'", name);
    expect(lw[name](photo, { window: 2, layout: 'nchw' }).shape).toEqual([1, 3, 112, 112]);
  });

  test('needs one for a filter that fits NCHW, even if it fits NHWC too', () => {
    expectRefusal(() => lw.conv(photo, tensorOf([8, 3, 3, 3])), "layout: 'nchw'");
    expectRefusal(() => lw.conv(tensorOf([1, 3, 5, 3]), tensorOf([3, 3, 3, 3])), "layout: 'nchw'");
  });

  test('needs none for a filter that fits only NHWC', () =>
    expect(lw.conv(tensorOf([1, 5, 5, 4]), tensorOf([3, 3, 4, 8])).shape).toEqual([1, 3, 3, 8]));

  test('casts no doubt on an image that it is added to', () => {
    const build = (g) => g.mean(g.add(g.input([1, 2, 2, 3]), tensorOf([1, 1, 1, 3])));
    expect(outputOf(build).shape).toEqual([1, 3]);
  });

  test('needs one as a constant', () =>
    expectRefusal(() => lw.compile((g) => g.mean(g.constant(photo))), "layout: 'nchw'"));
});

describe('a view', () => {
  const { data, shape } = randomTensor([1, 2, 3, 4], 1);
  const DENSE = [24, 12, 4, 1];

  describe.each([
    ['an input', (view) => lw.maxpool(view, { window: 1 })],
    ['a filter', (view) => lw.conv(randomTensor([1, 4, 4, 3], 1), view)],
    ['a constant', (view, plan = lw.compile((g) => g.constant(view))) => plan.dispose()],
    ['what is run', (view, plan) => plan.run(view)],
    ['what is written', (view, plan) => plan.inputs[0].write(view)],
  ])('as %s', (name, use) => {
    const prepared = () =>
      name.startsWith('what') ? lw.compile((g) => g.input(shape)) : undefined;

    test.each([
      { stride: [24, 1, 2, 6], offset: 0 },
      { stride: [24, -12, 4, 1], offset: 12 },
      { strides: [1, 1, 2, 6] },
      { fortranOrder: true },
    ])('is refused with %j', (fields) => {
      const plan = prepared();
      expectRefusal(() => use({ data, shape, ...fields }, plan), 'dense');
    });

    test('is taken if it is dense', () =>
      expect(() => use({ data, shape, stride: DENSE, offset: 0 }, prepared())).not.toThrow());
  });
});

describe('convTranspose', () => {
  test.each([
    ["PyTorch's", [4, 8, 4, 4], [1, 5, 5, 4], 'oihw', [1, 8, 8, 8]],
    ["PyTorch's", [2, 8, 2, 2], [1, 5, 5, 2], 'oihw', [1, 6, 6, 8]],
    ["TFLite's", [16, 2, 2, 32], [1, 5, 5, 32], 'ohwi', [1, 6, 6, 16]],
    ["TFLite's 1x1", [16, 1, 1, 32], [1, 5, 5, 32], 'ohwi', [1, 5, 5, 16]],
  ])('asks for the order of %s %j', (_, filter, input, filterLayout, output) => {
    const build = (options) => (g) =>
      g.convTranspose(g.input(input), randomTensor(filter, 1), options);
    expectRefusal(() => lw.compile(build()), `filterLayout: '${filterLayout}'`);
    expect(outputOf(build({ filterLayout })).shape).toEqual(output);
  });

  test("takes TensorFlow's square filter as it is", () => {
    const build = (g) => g.convTranspose(g.input([1, 5, 5, 4]), randomTensor([3, 3, 8, 4], 1));
    expect(outputOf(build).shape).toEqual([1, 7, 7, 8]);
  });
});

describe("prelu with PyTorch's list of slopes on NCHW", () => {
  const preluOf = (shape, slope) => (g) =>
    g.prelu(g.input(shape, { layout: 'nchw' }), { data: Float32Array.of(1, 2), shape: slope });

  test.each([[[1, 2, 2, 2]], [[1, 2, 1, 1]]])(
    'is refused on %j, where it would broadcast',
    (shape) => expectRefusal(() => lw.compile(preluOf(shape, [2])), '[2, 1, 1]'),
  );

  test('is right with the shape that the refusal gives', () => {
    const [{ data }] = lw
      .compile(preluOf([1, 2, 1, 2], [2, 1, 1]))
      .run(new Float32Array(4).fill(-1));
    expect([...data]).toEqual([-1, -1, -2, -2]);
  });
});
