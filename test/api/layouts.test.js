import { expectBadArgument, refusalOf, withFreshInstance } from '../support/instance.js';

let lw;
withFreshInstance((instance) => (lw = instance));

const SHAPE = [1, 2, 4, 6];
const NAMING = { window: 2, layout: 'nchw' };

/** Each gives two values that are made before either has a layout. */
const RELATIVES = Object.entries({
  'a value and its activation': (g, x) => [x, g.activate(x, 'relu')],
  'two results of one value': (g, x) => [g.mul(x, 2), g.softmax(x)],
  'the sides of a sum': (g, x, y) => (g.add(x, y), [x, y]),
  'a sum with a constant first, and its other side': (g, x) => [
    g.add({ data: new Float32Array(1), shape: [1, 1, 1, 1] }, x),
    x,
  ],
  'a concatenation and its last part': (g, x, y) => [g.concat([x, y], { axis: 0 }), y],
  'a value and the same with padding': (g, x) => [
    x,
    g.pad(
      x,
      SHAPE.map(() => [0, 0]),
    ),
  ],
});

describe.each(['float32', 'float16'])('in %s, one layout is shared by', (dtype) => {
  const compile = (relate, use) =>
    lw.compile((g) => use(g, ...relate(g, g.input(SHAPE, { dtype }), g.input(SHAPE, { dtype }))));

  test.each(RELATIVES)('%s', (_, relate) => {
    for (const order of [relate, (...given) => relate(...given).reverse()]) {
      const { outputs } = compile(order, (g, a, b) => [
        g.maxpool(a, NAMING),
        g.maxpool(b, { window: 2 }),
        b,
      ]);
      expect(outputs.map(({ layout }) => layout)).toEqual(['nchw', 'nchw', 'nchw']);
      expect(outputs[1].shape.slice(1)).toEqual([2, 2, 3]);

      const contradict = (g, a, b) => [g.maxpool(a, NAMING), g.mean(b, { layout: 'nhwc' })];
      expectBadArgument(
        refusalOf(lw, () => compile(order, contradict)),
        'contradicts',
      );
    }
  });
});

test('a constant serves values of both layouts', () => {
  const { outputs } = lw.compile((g) => {
    const scale = g.constant({ data: Float32Array.of(2), shape: [1, 1, 1, 1] });
    return ['nchw', 'nhwc'].map((layout) => g.mul(g.input(SHAPE, { layout }), scale));
  });
  expect(outputs.map(({ layout }) => layout)).toEqual(['nchw', 'nhwc']);
});

test('ports of three dimensions keep the layout that was declared', () => {
  const x = { data: Float32Array.of(1, 2), shape: [2, 1, 1], layout: 'nchw' };
  const plan = lw.compile((g) => g.mul(g.input(x.shape, { layout: 'nchw' }), 2));
  expect(plan.run(x)).toMatchObject([{ data: Float32Array.of(2, 4), layout: 'nchw' }]);
});
