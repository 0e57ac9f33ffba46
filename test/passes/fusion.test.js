import { useEveryBuild } from '../support/builds.js';
import { assertClose } from '../support/compare.js';
import { shapeIn } from '../conformance/reference/geometry.js';
import { ACTIVATIONS, forSeeds, runCall, stepsOfCall } from '../operators/network/calls.js';
import { randomGraph } from '../operators/network/random-graph.js';
import { randomTensor } from '../support/random.js';
import { LAYOUTS } from '../conformance/cases/sweeps.js';

const instances = useEveryBuild();

const { abs, max } = Math;
const { isFinite } = Number;

// Folded padding can change the order of a sum, or the choice of algorithm.
const SHARE_OF_LARGEST = 1e-4;

function largestFinite(data) {
  let largest = 0;
  for (let i = 0; i < data.length; i++) if (isFinite(data[i])) largest = max(largest, abs(data[i]));
  return largest;
}

/** Checks that fusion changes no result on any build, and gives the fused plan's steps. */
function compareWithUnfused(call, inputs) {
  for (const lw of instances) {
    const fused = runCall(lw, call, inputs);
    const unfused = runCall(lw, call, inputs, { fuse: false });
    for (const [index, { data, shape }] of unfused.results.entries()) {
      const tolerance = data.slice().fill(SHARE_OF_LARGEST * largestFinite(data));
      assertClose(fused.results[index], { data, shape, tolerance }, `${lw.build}, output ${index}`);
    }
  }
  return stepsOfCall(instances[0], call, inputs);
}

describe.each(LAYOUTS)('in %s', (layout) => {
  const size = { n: 2, h: 21, w: 26, c: 20 };
  const [x, other] = [1, 2].map((seed) => randomTensor(shapeIn(layout, size), seed));
  const bias = randomTensor([size.c], 3).data;
  const sliding = { layout, strides: 1, padding: 'same' };
  const filtering = { ...sliding, filterLayout: 'hwio', bias };

  const conv = (taps, more) => (g, value, options) =>
    g.conv(value, randomTensor([taps, taps, size.c / (more.groups ?? 1), size.c], 4), {
      ...filtering,
      ...more,
      ...options,
    });
  const pool = (name) => (g, value, options) =>
    g[name](value, { ...sliding, window: 3, ...options });
  /** Each keeps its input's shape. The first word is its step's name. */
  const PRODUCERS = {
    'conv 1x1': conv(1, {}),
    'conv 3x3': conv(3, { algorithm: 'direct' }),
    'conv by Winograd': conv(3, { algorithm: 'winograd' }),
    'conv in groups': conv(3, { groups: 2 }),
    dwconv: (g, value, options) =>
      g.dwconv(value, randomTensor([3, 3, size.c, 1], 4), { ...filtering, ...options }),
    maxpool: pool('maxpool'),
    avgpool: pool('avgpool'),
    resize: (g, value) => g.resize(value, { layout, size: [size.h, size.w], corners: 'align' }),
  };
  const padded = (g, value, margins, fill) =>
    g.pad(value, shapeIn(layout, { n: [0, 0], h: [2, 1], w: [0, 3], c: [0, 0], ...margins }), {
      value: fill,
    });

  function stepsOf(call, inputs = [x, other]) {
    const build = (g, values) => call(g, ...values);
    expect(stepsOfCall(instances[0], build, inputs, { fuse: false }).join()).not.toContain('+');
    return compareWithUnfused(build, inputs);
  }

  describe.each(Object.entries(PRODUCERS))('%s', (label, produce) => {
    const [name] = label.split(' ');

    test('takes in every activation', () => {
      for (const activation of ACTIVATIONS) {
        expect(stepsOf((g, x) => g.activate(produce(g, x), activation))).toEqual([
          `${name}+activate`,
        ]);
      }
    });

    test('takes in an addition from either side, and an activation after it', () => {
      expect(stepsOf((g, x, y) => g.add(produce(g, x), y))).toEqual([`${name}+add`]);
      expect(stepsOf((g, x) => g.add(x, produce(g, x, { activation: 'relu' })))).toEqual([
        `${name}+add`,
      ]);
      for (const activation of ['relu6', 'hardswish']) {
        const steps = stepsOf((g, x, y) => g.activate(g.add(y, produce(g, x)), activation));
        expect(steps).toEqual([`${name}+add+activate`]);
      }
    });

    test('keeps NaN and infinities where they were', () => {
      const spoiled = {
        ...other,
        data: other.data.with(7, NaN).with(999, Infinity).with(-1, -Infinity),
      };
      const steps = stepsOf((g, x, y) => g.activate(g.add(produce(g, x), y), 'relu'), [x, spoiled]);
      expect(steps).toEqual([`${name}+add+activate`]);
    });

    if (['conv', 'dwconv', 'avgpool'].includes(name)) {
      test('takes in the zero padding before it', () => {
        const steps = stepsOf((g, x) => produce(g, padded(g, x), { padding: 'valid' }));
        expect(steps).toEqual([`pad+${name}`]);
      });

      test('gives the same with padding and strides of its own', () => {
        const strides = label.includes('Winograd') ? 1 : [2, 3];
        for (const padding of ['same', 'same-lower', [1, 2]]) {
          stepsOf((g, x) => produce(g, padded(g, x), { padding, strides }));
        }
      });
    }
  });

  const { dwconv, maxpool, avgpool, 'conv 1x1': pointwise } = PRODUCERS;

  test('all of them join in one step', () => {
    const margins = { h: [1, 1], w: [1, 1] };
    const block = (g, x, y) =>
      g.activate(g.add(dwconv(g, padded(g, x, margins), { padding: 0 }), y), 'sigmoid');
    expect(stepsOf(block)).toEqual(['pad+dwconv+add+activate']);
  });

  test.each([
    ['padding before max pooling', (g, x) => maxpool(g, padded(g, x))],
    ['padding with another value', (g, x) => dwconv(g, padded(g, x, {}, 1))],
    ['padding of the batch', (g, x) => dwconv(g, padded(g, x, { n: [1, 0] }))],
    ['padding of channels', (g, x) => avgpool(g, padded(g, x, { c: [0, 4] }))],
    [
      'an addition that broadcasts',
      (g, x) => g.add(pointwise(g, x), randomTensor([x.shape[3]], 5)),
    ],
    ['a value added to itself', (g, x, _, y = pointwise(g, x)) => g.add(y, y)],
    [
      'a value with two readers',
      (g, x, _, y = pointwise(g, x)) => [g.activate(y, 'relu'), g.mul(y, y)],
    ],
    ['a value that is an output', (g, x, _, y = pointwise(g, x)) => [g.activate(y, 'relu'), y]],
    [
      'a value whose reshaping is an output',
      (g, x, _, y = pointwise(g, x)) => [g.activate(y, 'relu'), g.reshape(y, [-1])],
    ],
  ])('nothing joins across %s', (_, call) => expect(stepsOf(call).join()).not.toContain('+'));

  test('activations and additions keep their order', () => {
    const parts = [
      (g, value) => g.activate(value, { min: -0.25, max: 2 }),
      (g, value) => g.activate(value, { max: -0.5 }),
      (g, value) => g.activate(value, 'hardswish'),
      (g, value, y) => g.add(value, y),
    ];
    for (const [a, b, c] of parts.flatMap((a) =>
      parts.flatMap((b) => parts.map((c) => [a, b, c])),
    )) {
      stepsOf((g, x, y) => c(g, b(g, a(g, dwconv(g, x), y), y), y));
    }
  });
});

test('random networks give the same with and without fusion', () => {
  const seen = new Set();
  forSeeds(300, (seed) => {
    const { call, inputs } = randomGraph(seed);
    for (const step of compareWithUnfused(call, inputs)) seen.add(step);
  });
  expect([...seen].filter((step) => step.includes('+')).length).toBeGreaterThan(15);
});

test('a profile has the shape and time of each step that runs, and of no other', () => {
  const plan = instances[0].compile((g) => {
    const x = g.input([1, 8, 8, 4]);
    g.softmax(x);
    return g.mul(g.reshape(g.maxpool(x, { window: 2 }), [-1]), 2);
  });
  const milliseconds = expect.any(Number);
  expect(plan.profile()).toEqual([
    { name: 'maxpool', shape: [1, 4, 4, 4], milliseconds },
    { name: 'mul', shape: [64], milliseconds },
  ]);
});
