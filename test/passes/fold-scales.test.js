import { LAYOUTS } from '../conformance/cases/sweeps.js';
import { shapeIn } from '../conformance/reference/geometry.js';
import { toHalves } from '../operators/network/half-bits.js';
import { randomTensor } from '../support/random.js';
import { tensorsOf, testing, withoutRepeats, withSpecials } from './compare.js';
import { imagesIn, producersIn, SIZE } from './producers.js';

const { compare, stepsOf, expectNoChange, testRandomGraphs } = testing('fold-scales');

const { c: C } = SIZE;

describe.each(LAYOUTS)('in %s', (layout) => {
  const inputs = imagesIn(layout);
  const along = (sizes) =>
    randomTensor(shapeIn(layout, { n: 1, h: 1, w: 1, c: 1, ...sizes }), 5, 2);
  const byChannel = along({ c: C });
  const norm = (g, x) => g.add(byChannel, g.mul(g.div(g.sub(x, byChannel), 3), byChannel));
  const layer = (name, shape, filterLayout, more) => (g, x, options) =>
    g[name](x, randomTensor(shape, 4), { layout, filterLayout, ...more, ...options });

  describe.each([
    ['conv', [3, 2, C, C], 'hwio'],
    ['conv', [C, C, 3, 2], 'oihw'],
    ['conv', [C, 3, 2, C], 'ohwi'],
    ['conv', [C, 1, 3, 2], 'oihw', { groups: C }],
    ['conv', [3, 2, C, C], 'hwio', { strides: 2, dilations: 2 }],
    ['dwconv', [3, 2, C, 1], 'hwio'],
    ['dwconv', [C, 1, 3, 2], 'oihw'],
    ['dwconv', [1, 3, 2, C], 'ohwi'],
  ])('%s by %j in %s', (name, ...rest) => {
    const filter = layer(name, ...rest);

    test.each([undefined, randomTensor([C], 6).data])('takes in batch norm on both sides', (bias) =>
      expect(stepsOf((g, x) => norm(g, filter(g, norm(g, x), { bias })), inputs)).toEqual([name]),
    );

    test('takes in a scale before padding, but no shift', () => {
      const call = (g, x) => filter(g, g.mul(g.add(x, byChannel), byChannel), { padding: 1 });
      expect(stepsOf(call, inputs)).toEqual(['add', name]);
    });
  });

  test.each([
    [[3, 2, C, C], 'hwio'],
    [[C, C, 3, 2], 'oihw'],
    [[C, 3, 2, C], 'ohwi'],
  ])('convTranspose by %j in %s takes in all but a shift before it', (...given) => {
    const filter = layer('convTranspose', ...given, { strides: 2 });
    const call = (g, x) => norm(g, filter(g, g.mul(g.add(x, byChannel), byChannel)));
    expect(withoutRepeats(stepsOf(call, inputs))).toEqual(['add', 'convTranspose']);
  });

  const { 'conv 1x1': conv, 'conv in groups': grouped, maxpool } = producersIn(layout);

  test('the activation of the last step is kept', () => {
    const call = (g, x) => g.add(conv(g, x), byChannel, { activation: 'relu6' });
    expect(stepsOf(call, inputs)).toEqual(['conv']);
  });

  test('NaN and infinities in the image stay where they were', () => {
    const call = (g, x) => norm(g, conv(g, g.mul(norm(g, x), -1)));
    expect(stepsOf(call, inputs.map(withSpecials))).toEqual(['conv']);
  });

  const spoilt = (value) => ({ ...byChannel, data: byChannel.data.with(3, value) });

  test.each([
    ['a scale after an activation', (g, x) => g.mul(conv(g, x, { activation: 'relu' }), -2)],
    ['a scale before an activation', (g, x) => conv(g, g.mul(x, -2, { activation: 'relu' }))],
    ['a result with two readers', (g, x, _, y = conv(g, x)) => [g.mul(y, 2), g.abs(y)]],
    ['a result that is an output', (g, x, _, y = conv(g, x)) => [g.mul(y, 2), y]],
    ['a scaled input with two readers', (g, x, _, y = g.mul(x, 2)) => g.add(conv(g, y), y)],
    [
      'a scale by row',
      (g, x) => g.mul(conv(g, g.mul(x, along({ h: SIZE.h }))), along({ h: SIZE.h })),
    ],
    ['a scale that is an input', (g, x, y) => g.mul(conv(g, x), y)],
    ['a constant less the result', (g, x) => g.sub(byChannel, conv(g, x))],
    ['a constant over the input', (g, x) => conv(g, g.div(byChannel, g.exp(x)))],
    ['a scale by channel before groups', (g, x) => grouped(g, g.mul(x, byChannel))],
    ['a scale around pooling', (g, x) => g.mul(maxpool(g, g.mul(x, -1)), -1)],
    ['an infinite scale', (g, x) => g.mul(conv(g, x), spoilt(Infinity))],
    ['a shift of NaN', (g, x) => g.add(conv(g, x), spoilt(NaN))],
    ['a division by zero', (g, x) => g.div(conv(g, x), spoilt(0))],
  ])('leaves %s', (_, call) => expectNoChange(call, inputs));

  test.each([300, 1e5, 1e7])(
    'an offset of %d is taken off the data before they are summed',
    (offset) => {
      const raised = { ...inputs[0], data: inputs[0].data.map((value) => offset + 4 * value) };
      expectNoChange((g, x) => conv(g, g.sub(x, offset)), [raised]);
    },
  );
});

test('a scale by column is not taken for one by channel where their sizes are equal', () => {
  const filter = randomTensor([4, 4, 1, 1], 1);
  const call = (g, x) => g.mul(g.conv(x, filter, { layout: 'nchw' }), randomTensor([4], 2));
  expectNoChange(call, tensorsOf([1, 4, 4, 4]));
});

test.each([
  ['io', [6, 9]],
  ['oi', [9, 6]],
])('a dense layer in order %s takes in both sides', (filterLayout, shape) => {
  const affine = (g, x, size = x.shape.at(-1)) =>
    g.add(g.mul(x, randomTensor([size], 2)), randomTensor([size], 3));
  const call = (g, x) => affine(g, g.dense(affine(g, x), randomTensor(shape, 4), { filterLayout }));
  expect(stepsOf(call, tensorsOf([2, 5, 6]))).toEqual(['dense']);
});

test.each(['float32', 'float16'])('a box blur of bytes by a filter of %s stays exact', (dtype) => {
  const ones = { shape: [3, 3, 16, 16], data: new Float32Array(9 * 16 * 16).fill(1) };
  const filter = dtype === 'float16' ? toHalves(ones) : ones;
  const shape = [200, 6, 6, 16];
  const levels = {
    shape,
    data: Float32Array.from({ length: 200 * 576 }, (_, at) => Math.floor(at / 576)),
  };
  const { all } = compare((g, x) => g.floor(g.div(g.conv(x, filter), 144)), [levels]);
  expect(all.results[0].data.every((level, at) => level === Math.floor(at / 256))).toBe(true);
});

test('a plan holds the folded filter alone', () => {
  const filter = randomTensor([256, 300], 1);
  const { all } = compare((g, x) => g.mul(g.dense(g.mul(x, 2), filter), 3), tensorsOf([1, 256]));
  expect(all.bytes).toBeLessThan(1.2 * filter.data.byteLength);
});

testRandomGraphs({ favours: 'scales' });
