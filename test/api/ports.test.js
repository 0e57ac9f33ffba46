// Ports by name, and those of integers, booleans, scalars and no elements.
import { expectBadArgument, refusalOf, withFreshInstance } from '../support/instance.js';

let lw;
withFreshInstance((instance) => (lw = instance));

const expectRefusal = (action, ...mentions) =>
  expectBadArgument(refusalOf(lw, action), ...mentions);
const floats = (...values) => Float32Array.from(values);

describe('run by name', () => {
  const differenceOf = (first, second, output = 'difference') =>
    lw.compile((g) => {
      const [a, b] = [first, second].map((name) => g.input([2], { name }));
      return [g.output(g.sub(a, b), { name: output }), g.neg(a)];
    });

  test('takes tensors and bare arrays in any order, and gives tensors by name', () => {
    const results = differenceOf('a', 'b').run({
      b: floats(1, 2),
      a: { data: floats(5, 9), shape: [2] },
    });
    expect(Object.keys(results)).toEqual(['difference', 'output1']);
    expect(results.difference).toMatchObject({ data: floats(4, 7), shape: [2], dtype: 'float32' });
  });

  test.each([
    ['data', 'shape'],
    ['data', 'dims'],
    ['length', 'toString'],
    ['__proto__', ''],
  ])("takes inputs called '%s' and '%s'", (first, second) => {
    const plan = differenceOf(first, second, '__proto__');
    for (const wrap of [(data) => data, (data) => ({ data, shape: [2] })]) {
      const results = plan.run({ [first]: wrap(floats(5, 9)), [second]: wrap(floats(1, 2)) });
      expect(Object.entries(results)[0]).toMatchObject(['__proto__', { data: floats(4, 7) }]);
    }
  });

  test.each(['data', 'shape', 'x'])("tells a lone input called '%s' from a tensor", (name) => {
    const plan = lw.compile((g) => g.neg(g.input([1], { name })));
    const data = floats(3);
    for (const positional of [data, { data, shape: [1] }, { data, dims: [1] }])
      expect(plan.run(positional)).toMatchObject([{ data: floats(-3) }]);
    expect(plan.run({ [name]: data }).output0.data).toEqual(floats(-3));
  });

  test.each([
    ['a name that is missing', { a: floats(7, 7) }, "'b'"],
    ['an unknown name', { a: floats(7, 7), b: floats(7, 7), c: floats(7) }, "'c'"],
    ['a wrong length', { a: floats(7, 7), b: floats(7) }, 'b has 1 values'],
  ])('refuses %s, and leaves the inputs as they were', (_, inputs, mention) => {
    const plan = differenceOf('a', 'b');
    plan.run(floats(1, 2), floats(3, 4));
    expectRefusal(() => plan.run(inputs), mention);
    expect(plan.inputs[0].read()).toEqual(floats(1, 2));
  });

  test.each([
    ['inputs', ['a', 'a'], { a: floats(1, 2) }, "'a'"],
    ['outputs', ['a', 'b', 'output1'], { a: floats(1, 2), b: floats(1, 2) }, "'output1'"],
  ])('is refused if two %s share a name', (_, names, inputs, mention) => {
    const plan = differenceOf(...names);
    expectRefusal(() => plan.run(inputs), mention, 'position');
    expect(plan.run(floats(5, 9), floats(1, 2))[0].data).toEqual(floats(4, 7));
  });
});

describe.each([
  ['int8', Int8Array.of(-128, 127)],
  ['uint8', Uint8Array.of(0, 255)],
  ['int32', Int32Array.of(-(2 ** 31), 2 ** 24 + 1)],
  ['int64', BigInt64Array.of(-(2n ** 63n), 2n ** 53n + 1n)],
  ['bool', Uint8Array.of(0, 1)],
])('a port of %s', (dtype, data) => {
  const reversing = () =>
    lw.compile((g) => g.slice(g.input([2], { dtype }), [1], [2], { strides: [-1] }));

  test('keeps every bit, in each form of tensor', () => {
    const plan = reversing();
    const forms = [
      { shape: [2], dtype },
      { dims: [2], type: dtype },
      { shape: [2], type: dtype },
    ];
    for (const given of [data, ...forms.map((form) => ({ data, ...form }))])
      expect(plan.run(given)).toMatchObject([{ data: data.toReversed(), shape: [2], dtype }]);
  });

  test('is written and read in every way', () => {
    const plan = reversing();
    const [[input], [output]] = [plan.inputs, plan.outputs];
    expect([input.dtype, output.dtype]).toEqual([dtype, dtype]);
    input.write((view) => view.set(data));
    plan.invoke();
    for (const read of [
      output.read(),
      output.read(data.slice()),
      output.read((view) => view.slice()),
    ])
      expect(read).toEqual(data.toReversed());
  });

  test('refuses floats', () => {
    const plan = reversing();
    expectRefusal(() => plan.run(floats(0, 1)), dtype);
    expectRefusal(() => plan.outputs[0].read(floats(0, 1)), dtype);
  });

  test.each([{ dtype }, { type: dtype }])('a constant with %j has that type', (stated) =>
    expect(lw.compile((g) => g.constant({ data, shape: [2], ...stated })).run()).toMatchObject([
      { data, dtype },
    ]),
  );

  test.each([
    0.5,
    2 ** 70,
    ...(dtype === 'int64' ? [] : [2 ** 32]),
    ...(dtype === 'bool' ? [2] : []),
  ])('refuses %d as an operand or as padding', (number) => {
    const uses = [(g, x) => g.equal(x, number), (g, x) => g.pad(x, [[1, 0]], { value: number })];
    for (const use of uses)
      expectRefusal(() => lw.compile((g) => use(g, g.input([2], { dtype }))), dtype);
  });
});

test("a port of uint8 takes a canvas's bytes", () => {
  const plan = lw.compile((g) => g.cast(g.input([2], { dtype: 'uint8' }), 'float32'));
  expect(plan.run(Uint8ClampedArray.of(7, 255))[0].data).toEqual(floats(7, 255));
});

describe("ONNX Runtime's type", () => {
  const negating = (dtype) => lw.compile((g) => g.neg(g.input([1], { dtype })));

  test('says that a Uint16Array holds halves', () => {
    const [{ data }] = negating('float16').run({
      data: Uint16Array.of(0x3c00),
      dims: [1],
      type: 'float16',
    });
    expect(data).toEqual(Uint16Array.of(0xbc00));
  });

  test.each(['uint16', 'float64', 'string'])("is refused as '%s'", (type) => {
    const plan = negating('float16');
    expectRefusal(() => plan.run({ data: new Uint16Array(1), dims: [1], type }), type);
  });

  test("is not mistaken for an app's own field beside a shape", () =>
    expect(negating().run({ data: floats(2), shape: [1], type: 'photo' })[0].data).toEqual(
      floats(-2),
    ));
});

test('a scalar has the shape [], in and out', () => {
  const plan = lw.compile((g) => g.mul(g.add(g.input([]), 1), g.reduceSum(g.input([2]))));
  expect([plan.inputs[0].shape, plan.outputs[0].shape]).toEqual([[], []]);
  for (const scalar of [floats(2), { data: floats(2), shape: [] }])
    expect(plan.run(scalar, floats(4, 6))).toMatchObject([{ data: floats(30), shape: [] }]);
  expectRefusal(() => plan.run({ data: floats(2), shape: [1] }, floats(4, 6)), 'shape []');
});

test('a size may be 0, in and out', () => {
  const plan = lw.compile((g, [none, some] = [g.input([0, 2]), g.input([1, 2])]) => [
    g.exp(none),
    g.concat([none, some], { axis: 0 }),
    g.reduceSum(none, { axes: 0 }),
  ]);
  expect(plan.run({ data: floats(), shape: [0, 2] }, floats(3, 4))).toMatchObject([
    { data: floats(), shape: [0, 2] },
    { data: floats(3, 4), shape: [1, 2] },
    { data: floats(0, 0), shape: [2] },
  ]);
  expect(plan.outputs[0].read((view) => view.length)).toBe(0);
});

describe('quantization', () => {
  const [given, made] = [
    { scale: 0.5, zeroPoint: 128 },
    { scale: 2, zeroPoint: -3 },
  ];

  test('describes a port, which still carries its raw integers', () => {
    const plan = lw.compile((g) => {
      const x = g.input([2], { dtype: 'uint8', quantization: given });
      return [g.output(g.cast(x, 'int8'), { quantization: made }), g.cast(x, 'float32')];
    });
    const ports = [...plan.inputs, ...plan.outputs];
    expect(ports.map(({ quantization }) => quantization)).toEqual([given, made, undefined]);
    expect(plan.run(Uint8Array.of(0, 100))).toMatchObject([
      { data: Int8Array.of(0, 100) },
      { data: floats(0, 100) },
    ]);
  });

  test.each([
    ['float32', given, 'dtype'],
    ['int8', given, 'zeroPoint'],
    ['uint8', { scale: 1, zeroPoint: 0.5 }, 'zeroPoint'],
    ['uint8', { scale: 0, zeroPoint: 0 }, 'scale'],
    ['uint8', { scale: Infinity, zeroPoint: 0 }, 'scale'],
    ['uint8', { scale: 1, zero_point: 3 }, 'zero_point'],
  ])('on %s is refused as %j', (dtype, quantization, mention) => {
    const builds = [
      (g) => g.input([1], { dtype, quantization }),
      (g) => g.output(g.input([1], { dtype }), { quantization }),
    ];
    for (const build of builds) expectRefusal(() => lw.compile(build), mention);
  });
});
