import { LAYOUTS } from '../conformance/cases/sweeps.js';
import { shapeIn } from '../conformance/reference/geometry.js';
import { randomTensor } from '../support/random.js';
import { testing, withSpecials } from './compare.js';
import { imagesIn, producersIn, SIZE } from './producers.js';

const { compare, stepsOf, expectNoChange, testRandomGraphs } = testing('fold-padding');

describe.each(LAYOUTS)('in %s', (layout) => {
  const inputs = imagesIn(layout);
  const { maxpool, resize, ...producers } = producersIn(layout);
  const { dwconv, avgpool } = producers;
  const padded = (g, x, margins, options) =>
    g.pad(x, shapeIn(layout, { n: [0, 0], h: [2, 1], w: [0, 3], c: [0, 0], ...margins }), options);

  describe.each(Object.entries(producers))('%s', (label, produce) => {
    const [name] = label.split(' ');

    test('takes in the zeros before it, also beside NaN and infinities', () => {
      const call = (g, x) => produce(g, padded(g, x), { padding: 'valid' });
      for (const given of [inputs, inputs.map(withSpecials)])
        expect(stepsOf(call, given)).toEqual([`pad+${name}`]);
    });

    test.each([['same'], ['same-lower'], [[1, 2]]])(
      'adds them to its own padding %j',
      (padding) => {
        const strides = label.includes('Winograd') ? 1 : [2, 3];
        const counting = name === 'avgpool' && { countPadding: true };
        const call = (g, x) => produce(g, padded(g, x), { padding, strides, ...counting });
        expect(stepsOf(call, inputs)).toEqual([`pad+${name}`]);
      },
    );
  });

  test('padding that something else reads stays for that', () => {
    const call = (g, x, _, y = padded(g, x)) => [dwconv(g, y), y];
    expect(stepsOf(call, inputs).at(-1)).toBe('pad+dwconv');
  });

  test('it joins the other passes in one step', () => {
    const margins = { h: [1, 1], w: [1, 1] };
    const block = (g, x, y) =>
      g.activate(g.add(dwconv(g, padded(g, x, margins), { padding: 0 }), y), 'sigmoid');
    expect(compare(block, inputs).all.steps).toEqual(['pad+dwconv+add+activate']);
  });

  const transposed = (g, x) =>
    g.convTranspose(x, randomTensor([2, 2, 3, SIZE.c], 1), { layout, filterLayout: 'hwio' });

  test.each([
    ['before max pooling', (g, x) => maxpool(g, padded(g, x))],
    ['before a resize', (g, x) => resize(g, padded(g, x))],
    ['before a transposed convolution', (g, x) => transposed(g, padded(g, x))],
    ['before an average that skips its own', (g, x) => avgpool(g, padded(g, x))],
    [
      'before an average that overhangs',
      (g, x) => avgpool(g, padded(g, x), { padding: 0, strides: 2, ceil: true }),
    ],
    ['with another value', (g, x) => dwconv(g, padded(g, x, {}, { value: 1 }))],
    ['with the edge', (g, x) => dwconv(g, padded(g, x, {}, { mode: 'edge' }))],
    ['of the batch', (g, x) => dwconv(g, padded(g, x, { n: [1, 0] }))],
    ['of channels', (g, x) => avgpool(g, padded(g, x, { c: [0, 4] }), { padding: 0 })],
  ])('leaves padding %s', (_, call) => expectNoChange(call, inputs));
});

testRandomGraphs({ favours: 'padding' });
