import { describe, expect, test } from '@jest/globals';
import { assertClose } from '../support/compare.js';
import { expectBadArgument, refusalOf, thrownBy, withFreshInstance } from '../support/instance.js';
import { randomTensor } from '../support/random.js';
import { reference } from '../conformance/reference/reference.js';

let lw;
withFreshInstance((instance) => (lw = instance));

const SHAPE = [1, 4, 6, 3];
const x = randomTensor(SHAPE, 1);
const other = randomTensor(SHAPE, 2);
const filter = randomTensor([3, 3, 3, 1], 3);
const POOL = { window: 2 };
const SAME = { padding: 'same' };
const pooled = reference.maxpool(x, POOL);

const compilePool = (shape = SHAPE, port) =>
  lw.compile((g) => g.maxpool(g.input(shape, port), POOL));
const compileCopy = (shape, port) =>
  lw.compile((g) => g.maxpool(g.input(shape, port), { window: 1 }));
const outputOf = ({ outputs: [port] }) => ({ data: port.read(), shape: port.shape });

describe('compile', () => {
  test('runs a chain on new data each time, as the one-call form does', () => {
    const chain = (g, input) => {
      const blurred = g.dwconv(g.dwconv(input, filter, SAME), filter, {
        ...SAME,
        activation: 'relu',
      });
      return g.maxpool(g.dwconv(blurred, filter, SAME), POOL);
    };
    const plan = lw.compile((g) => chain(g, g.input(SHAPE)));
    const results = [x, other.data, x].map((input) => plan.run(input));
    expect(results).toStrictEqual([x, other, x].map((input) => [chain(lw, input)]));
  });

  test('keeps several inputs and outputs in order, and values that are used twice', () => {
    const branches = (g, a, b) => {
      const middle = g.dwconv(a, filter, SAME);
      const deep = g.dwconv(g.dwconv(middle, filter, SAME), filter, SAME);
      return [g.maxpool(b, POOL), deep, middle, g.maxpool(middle, POOL), g.maxpool(a, POOL)];
    };
    const tall = randomTensor([2, 10, 2, 5], 4);
    const plan = lw.compile((g) => branches(g, g.input(SHAPE), g.input(tall.shape)));
    expect(plan.run(x, tall)).toStrictEqual(branches(lw, x, tall));
  });

  test('copies the weights', () => {
    const weights = randomTensor(filter.shape, 5);
    const bias = Float32Array.of(1, 2, 3);
    const expected = reference.dwconv(x, weights, { bias });
    const plan = lw.compile((g) => g.dwconv(g.input(SHAPE), weights, { bias }));
    weights.data.fill(NaN);
    bias.fill(NaN);
    assertClose(plan.run(x)[0], expected);
  });

  test.each([
    ['g.input', { layout: 'nchw' }, {}],
    ['the first operator', {}, { layout: 'nchw' }],
  ])('passes on a layout named by %s', (name, port, options) => {
    const plan = lw.compile((g) =>
      g.maxpool(g.maxpool(g.input(SHAPE, port), { window: 1, ...options }), POOL),
    );
    const [y] = plan.run(x);
    expect(y.layout).toBe('nchw');
    assertClose(y, reference.maxpool(x, { ...POOL, layout: 'nchw' }));
  });

  test('passes on an error from the callback and frees what was built', () => {
    const failure = new Error('from the callback');
    const build = (g) => {
      g.dwconv(g.input(SHAPE), filter);
      throw failure;
    };
    expect(refusalOf(lw, () => lw.compile(build))).toBe(failure);
  });

  test.each([
    ['no callback', undefined, /function|callback/],
    ['a callback that returns nothing', (g) => void g.input(SHAPE), /return|output/],
    ['a callback that returns no outputs', (g) => (g.input(SHAPE), []), /return|output/],
    [
      'a callback that returns a promise',
      async (g) => g.maxpool(g.input(SHAPE), POOL),
      /return|output/,
    ],
    ['a bad input shape', (g) => g.maxpool(g.input([1, -4, 6, 3]), POOL), /shape/],
    ['an unknown dtype', (g) => g.maxpool(g.input(SHAPE, { dtype: 'int8' }), POOL), /dtype.*int8/],
    ['an unknown input option', (g) => g.maxpool(g.input(SHAPE, { type: 'x' }), POOL), /\btype/],
    [
      "a layout that contradicts a value's own",
      (g) => g.maxpool(g.input(SHAPE, { layout: 'nhwc' }), { ...POOL, layout: 'nchw' }),
      /layout/,
    ],
  ])('refuses %s', (name, build, mention) => {
    expectBadArgument(
      refusalOf(lw, () => lw.compile(build)),
      mention,
    );
  });

  test('refuses a value of another plan, and a builder whose plan is made', () => {
    let builder, value;
    const plan = lw.compile((g) => (builder = g).maxpool((value = g.input(SHAPE)), POOL));
    const borrow = (g) => (g.input(SHAPE), g.maxpool(value, POOL));
    expectBadArgument(
      refusalOf(lw, () => lw.compile(borrow)),
      /value|input/,
    );
    refusalOf(lw, () => builder.maxpool(value, POOL));
    assertClose(plan.run(x)[0], pooled);
  });
});

describe('ports', () => {
  test('have a name, a shape and a dtype', () => {
    const { inputs, outputs } = compilePool(SHAPE, { name: 'photo', dtype: 'float32' });
    const described = [...inputs, ...outputs].map(({ name, shape, dtype }) => [name, shape, dtype]);
    expect(described).toEqual([
      ['photo', SHAPE, 'float32'],
      [expect.any(String), pooled.shape, 'float32'],
    ]);
  });

  test.each([
    ['a tensor', x],
    ['a tensor with dims', { data: x.data, dims: SHAPE }],
    ['a bare array', x.data],
    ['a callback', (view) => view.set(x.data)],
  ])('are written from %s', (name, source) => {
    const plan = compilePool();
    plan.inputs[0].write(source);
    plan.invoke();
    assertClose(outputOf(plan), pooled);
  });

  test('are read into a fresh array, a given one or a callback', () => {
    const plan = compilePool();
    const [port] = plan.outputs;
    plan.run(x)[0].data.fill(0);
    port.read().fill(0);
    const into = new Float32Array(pooled.data.length);
    port.read(into);
    const expected = [...pooled.data];
    expect([[...port.read()], [...into], port.read((view) => [...view])]).toEqual([
      expected,
      expected,
      expected,
    ]);
  });

  test('keep their values while other work grows the memory', () => {
    const plan = compilePool();
    plan.run(x);
    plan.inputs[0].write(other);
    lw.maxpool({ data: new Float32Array(2 ** 23), shape: [1, 1024, 1024, 8] }, POOL);
    compilePool().run(other);
    assertClose(outputOf(plan), pooled);
    plan.invoke();
    assertClose(outputOf(plan), reference.maxpool(other, POOL));
  });

  test('invoke allocates nothing and leaves the inputs intact', () => {
    const plan = lw.compile((g) =>
      [1, 2, 3, 4].reduce((y) => g.dwconv(y, filter, SAME), g.input(SHAPE)),
    );
    plan.inputs[0].write(x);
    const before = lw.bytesInUse;
    plan.invoke();
    const first = outputOf(plan);
    plan.invoke();
    expect(lw.bytesInUse).toBe(before);
    assertClose(outputOf(plan), first);
    let held;
    plan.inputs[0].write((view) => void (held = view.slice()));
    expect(held).toEqual(x.data);
  });

  test.each([
    [
      'another element type',
      (plan) => plan.inputs[0].write(new Float64Array(72)),
      ['Float64Array'],
    ],
    ['a plain array', (plan) => plan.inputs[0].write([...x.data]), [/float32/i]],
    ['another length', (plan) => plan.inputs[0].write(new Float32Array(71)), ['71', '72']],
    [
      'another shape',
      (plan) => plan.run({ ...x, shape: [1, 6, 4, 3] }),
      [/1, ?6, ?4, ?3/, /1, ?4, ?6, ?3/],
    ],
    ['another layout', (plan) => plan.run({ ...x, layout: 'nchw' }), ['layout']],
    ['too few inputs', (plan) => plan.run(), ['input']],
    ['too many inputs', (plan) => plan.run(x, x), ['input', '2']],
    [
      'reading into another type',
      (plan) => plan.outputs[0].read(new Int32Array(18)),
      ['Int32Array'],
    ],
    [
      'reading into another length',
      (plan) => plan.outputs[0].read(new Float32Array(19)),
      ['19', '18'],
    ],
  ])('refuse %s', (name, misuse, mentions) => {
    const plan = compilePool(SHAPE, { layout: 'nhwc' });
    expectBadArgument(
      refusalOf(lw, () => misuse(plan)),
      ...mentions,
    );
    assertClose(plan.run(x)[0], pooled);
  });
});

describe('a lent view', () => {
  test('lets one plan feed another', () => {
    const [first, second] = [compilePool(), compileCopy(pooled.shape)];
    const feeds = [
      () => first.outputs[0].read((view) => second.inputs[0].write(view)),
      () => second.inputs[0].write((view) => void first.outputs[0].read(view)),
      () => first.outputs[0].read((from) => second.inputs[0].write((to) => to.set(from))),
    ];
    first.run(x);
    for (const feed of feeds) {
      second.inputs[0].write((view) => void view.fill(0));
      feed();
      second.invoke();
      assertClose(outputOf(second), pooled);
    }
  });

  test.each([
    ['an operator', () => lw.maxpool(x, POOL)],
    ['compile', () => compilePool()],
    ['run', (plan) => plan.run(x)],
    ['invoke', (plan) => plan.invoke()],
    [
      'invoke after an inner view has ended',
      (plan) => (plan.outputs[0].read(() => 0), plan.invoke()),
    ],
    ['disposing of the plan', (plan) => plan.dispose()],
    ['disposing of the instance', () => lw.dispose()],
  ])('refuses %s', (name, call) => {
    const plan = compilePool();
    const errors = [
      refusalOf(lw, () => plan.outputs[0].read(() => call(plan))),
      refusalOf(lw, () => plan.inputs[0].write(() => call(plan))),
    ];
    for (const error of errors) expect(error.message).toMatch(/view|callback/);
    assertClose(plan.run(x)[0], pooled);
  });

  test('refuses a callback that returns a promise', () => {
    const { inputs, outputs } = compilePool();
    expectBadArgument(
      refusalOf(lw, () => outputs[0].read(async () => {})),
      /promise/i,
    );
    expectBadArgument(
      refusalOf(lw, () => inputs[0].write(async () => {})),
      /promise/i,
    );
  });

  test('ends when its callback throws', () => {
    const plan = compilePool();
    const failure = new Error('from the callback');
    const fail = () => {
      throw failure;
    };
    expect(thrownBy(() => plan.outputs[0].read(fail))).toBe(failure);
    assertClose(plan.run(x)[0], pooled);
  });
});

describe('writePixels', () => {
  const [height, width] = [5, 7];
  const image = {
    width,
    height,
    data: Uint8ClampedArray.from({ length: height * width * 4 }, (_, i) => (i * 37) % 256),
  };

  describe.each([
    ['nhwc', [1, height, width, 3], (i) => [Math.floor(i / 3), i % 3]],
    ['nhwc', [1, height, width, 4], (i) => [Math.floor(i / 4), i % 4]],
    ['nchw', [1, 3, height, width], (i) => [i % 35, Math.floor(i / 35)]],
    ['nchw', [1, 4, height, width], (i) => [i % 35, Math.floor(i / 35)]],
  ])('to %s %j', (layout, shape, sourceOf) => {
    test.each([[undefined], [{ scale: 2 / 255, offset: -1 }], [{ scale: 1 }], [{ offset: 0.5 }]])(
      'scales by %j',
      (options) => {
        const { scale = 1 / 255, offset = 0 } = options ?? {};
        const data = Array.from(randomTensor(shape, 1).data, (_, i) => {
          const [pixel, channel] = sourceOf(i);
          return image.data[4 * pixel + channel] * scale + offset;
        });
        const plan = compileCopy(shape, { layout });
        plan.inputs[0].writePixels(image, options);
        plan.invoke();
        // The scale, the product and the sum may each round once, and all are at most 2.
        assertClose(outputOf(plan), { data, shape, tolerance: data.map(() => 3 * 2 ** -23) });
      },
    );
  });

  test.each([
    ['an image on its side', 3, { ...image, width: height, height: width }, {}, [/5/, /7/]],
    ['too few bytes', 3, { ...image, data: image.data.subarray(4) }, {}, ['136']],
    ['floats', 3, { ...image, data: Float32Array.from(image.data) }, {}, ['Float32Array']],
    ['a port of five channels', 5, image, {}, ['channel']],
    ['an unknown option', 3, image, { mean: 0.5 }, ['mean', 'offset']],
    ['a scale that is no number', 3, image, { scale: '2' }, ['scale']],
  ])('refuses %s', (name, channels, pixels, options, mentions) => {
    const [port] = compileCopy([1, height, width, channels]).inputs;
    expectBadArgument(
      refusalOf(lw, () => port.writePixels(pixels, options)),
      ...mentions,
    );
  });
});
