import { LAYOUTS } from '../conformance/cases/sweeps.js';
import { shapeIn } from '../conformance/reference/geometry.js';
import { assertClose } from '../support/compare.js';
import { refusalOf } from '../support/instance.js';
import { Draw, forSeeds } from './network/calls.js';
import { networkReference, TRANSPOSED_ORDERS } from './network/reference.js';
import { run, useChecks } from './tensors/check.js';
import { drawList, drawShape, DTYPES, listOf, packed, unpacked, upTo } from './tensors/lists.js';
import { PAD_MODES, tensorReference } from './tensors/reference.js';

const { instances, checkDraws, checkLarge, checkThreads, expectValues } = useChecks();

function drawSlice(draw, size) {
  if (size === 0) return [0, 0, 1];
  const [start, stride] = [draw.int(size - 1, 0), draw.of([1, 1, 1, -1, 2, -2, 5])];
  const most = Math.floor((stride > 0 ? size - 1 - start : start) / Math.abs(stride)) + 1;
  return [start, draw.maybe(0, 0.02) ?? draw.maybe(most) ?? draw.int(most), stride];
}

/** Each gives an input's shape, and the method's other arguments. */
const MOVES = {
  transpose(draw, shape = drawShape(draw)) {
    const keys = shape.map(draw.random);
    const order = upTo(shape.length).sort((a, b) => keys[a] - keys[b]);
    return [
      shape,
      draw.maybe(
        order.map((axis) => draw.of([axis, axis - shape.length])),
        0.9,
      ),
    ];
  },
  slice(draw, shape = drawShape(draw)) {
    const axes = shape.map((size) => drawSlice(draw, size));
    const [starts, sizes, strides] = upTo(3).map((field) => axes.map((axis) => axis[field]));
    return [shape, starts, sizes, { strides }];
  },
  split(draw, shape = draw.shape(draw.int(4))) {
    const [axis, count] = [draw.int(shape.length - 1, -shape.length), draw.int(3)];
    const size = shape.at(axis) * count;
    const first = draw.int(size, 0);
    return [shape.with(axis, size), draw.of([count, [first, size - first]]), { axis }];
  },
  expand: (draw, shape = drawShape(draw)) => [draw.within(shape, 0), draw.within(shape, 0)],
  tile: (draw, shape = drawShape(draw)) => [
    shape,
    shape.map(() => draw.maybe(draw.int(3, 0), 0.4) ?? 1),
  ],
  pad(draw, shape = draw.shape(draw.int(4))) {
    const margin = () => draw.maybe(draw.int(shape.length > 2 ? 3 : 11), 0.4) ?? 0;
    const mode = draw.of(PAD_MODES);
    const value = mode === 'constant' ? draw.maybe(1) : undefined;
    return [shape, shape.map(() => [margin(), margin()]), { mode, value }];
  },
  spaceToDepth(draw) {
    const [blockSize, layout] = [draw.int(3), draw.of(LAYOUTS)];
    const [h, w] = [blockSize * draw.int(4), blockSize * draw.int(5)];
    return [shapeIn(layout, { n: draw.int(2), h, w, c: draw.int(9) }), { blockSize, layout }];
  },
};

describe.each(Object.keys(MOVES))('%s', (name) => {
  test.each(DTYPES)('of %s matches the reference', (dtype) =>
    checkDraws(dtype === 'float32' ? 100 : 20, (draw) => {
      const [shape, ...rest] = MOVES[name](draw);
      return [(g, x) => g[name](x, ...rest), drawList(draw, dtype, shape, { specials: 0.05 })];
    }),
  );
});

describe.each(['float32', 'uint8'])(
  'large tensors of %s are the same with two threads:',
  (dtype) => {
    const x = drawList(new Draw(1), dtype, [1, 66, 58, 19]);
    const margins = [
      [0, 0],
      [3, 70],
      [2, 1],
      [0, 2],
    ];

    test.each(
      [
        ['transpose', [0, 3, 1, 2]],
        ['transpose', [2, 1, 0, 3]],
        ['slice', [0, 65, 1, 18], [1, 66, 28, 19], { strides: [1, -1, 2, -1] }],
        ['split', [7, 12]],
        ['expand', [2, 1, 1, 1]],
        ['tile', [1, 1, 1, 2]],
        ...PAD_MODES.map((mode) => ['pad', margins, { mode }]),
        ['spaceToDepth', { blockSize: 2, layout: 'nhwc' }],
      ].map(([name, ...rest]) => [name, rest]),
    )('%s %j', (name, rest) => checkLarge((g, value) => g[name](value, ...rest), x));
  },
);

test.each([
  ['edge', [1, 1, 1, 1, 1, 2, 3, 3]],
  ['reflect', [1, 2, 3, 2, 1, 2, 3, 2]],
  ['symmetric', [3, 3, 2, 1, 1, 2, 3, 3]],
  ['wrap', [3, 1, 2, 3, 1, 2, 3, 1]],
])("the pad mode '%s' is NumPy's, past a whole row too", (mode, expected) =>
  expectValues((g, x) => g.pad(x, [[4, 1]], { mode }), [listOf('float32', [1, 2, 3])], expected),
);

test('a concatenation that is too large is refused with its true size', () => {
  const [lw] = instances;
  const error = refusalOf(lw, () =>
    lw.compile((g) => g.concat(Array(16).fill(g.input([2 ** 28])))),
  );
  expect(error.message).toContain(String(2 ** 32));
  expect(error.code).toBe('out-of-memory');
});

describe('nearest resize takes the cell that exact arithmetic gives, with corners', () => {
  // Small whole numbers, so each quotient rounds down correctly.
  const CELLS = {
    'half-pixel': (i, from, to) => ((2 * i + 1) * from) / (2 * to),
    align: (i, from, to) => (2 * i * (from - 1) + to - 1) / (2 * (to - 1)),
    asymmetric: (i, from, to) => (i * from) / to,
  };
  const SIZES = [
    [26, 11],
    [2, 83],
    [14, 46],
    [6, 74],
    [100, 30],
  ];

  test.each(Object.keys(CELLS))('%s', (corners) => {
    for (const [from, to] of SIZES) {
      const cells = upTo(to).map((i) => Math.floor(CELLS[corners](i, from, to)));
      const options = { mode: 'nearest', corners };
      expectValues(
        (g, x) => g.resize(x, { ...options, size: [1, to] }),
        [listOf('float32', upTo(from), [1, 1, from, 1])],
        cells,
      );
      expectValues(
        (g, x) => g.resize(x, { ...options, size: [to, 1] }),
        [listOf('float32', upTo(from), [1, from, 1, 1])],
        cells,
      );
    }
  });
});

describe('convTranspose with groups', () => {
  function drawJob(draw, side) {
    const [layout, filterLayout] = [draw.of(LAYOUTS), draw.of(Object.keys(TRANSPOSED_ORDERS))];
    const [groups, inputs, outputs] = [draw.int(5, 2), draw.of([1, 1, 3]), draw.of([1, 2, 5])];
    const kernel = { h: draw.int(4), w: draw.int(4), i: groups * inputs, o: outputs };
    const options = {
      layout,
      filterLayout,
      groups,
      strides: draw.int(3),
      padding: draw.of(['same', 'valid']),
    };
    return {
      x: drawList(draw, 'float32', shapeIn(layout, { n: 2, h: side, w: side + 1, c: kernel.i })),
      filter: drawList(draw, 'float32', shapeIn(TRANSPOSED_ORDERS[filterLayout], kernel)),
      options: { ...options, bias: draw.floats([groups * outputs]).data },
    };
  }

  const callOf =
    ({ filter, options }) =>
    (g, x) =>
      g.convTranspose(x, packed(filter), options);

  test('is that of each group by itself', () =>
    forSeeds(60, (seed) => {
      const job = drawJob(new Draw(seed), 1 + (seed % 5));
      const { groups, bias, layout, filterLayout } = job.options;
      const parts = (tensor, axis) => tensorReference.split(tensor, groups, { axis }).map(packed);
      const filters = parts(job.filter, TRANSPOSED_ORDERS[filterLayout].indexOf('i'));
      const expected = parts(job.x, layout.indexOf('c')).map((x, group) =>
        networkReference.convTranspose(x, filters[group], {
          ...job.options,
          bias: bias.subarray((group * bias.length) / groups),
        }),
      );
      for (const lw of instances) {
        const [result] = run(lw, callOf(job), [job.x]);
        parts(unpacked(result), layout.indexOf('c')).forEach((part, group) =>
          assertClose(part, expected[group], lw.build),
        );
      }
    }));

  test('is the same with two threads', () =>
    forSeeds(4, (seed) => {
      const job = drawJob(new Draw(seed), 50);
      checkThreads(callOf(job), job.x);
    }));
});
