// Layers that keep the shape of an image of SIZE. The first word of each label is its step's name.
import { shapeIn } from '../conformance/reference/geometry.js';
import { randomTensor } from '../support/random.js';
import { tensorsOf } from './compare.js';

export const SIZE = { n: 2, h: 11, w: 14, c: 20 };

export const imagesIn = (layout) => tensorsOf(shapeIn(layout, SIZE), shapeIn(layout, SIZE));

export function producersIn(layout) {
  const { h, w, c } = SIZE;
  const sliding = { layout, strides: 1, padding: 'same' };
  const filtering = { ...sliding, filterLayout: 'hwio', bias: randomTensor([c], 3).data };
  const filter = (name, shape, more) => (g, x, options) =>
    g[name](x, randomTensor(shape, 4), { ...filtering, ...more, ...options });
  const pool = (name) => (g, x, options) => g[name](x, { ...sliding, window: 3, ...options });
  return {
    'conv 1x1': filter('conv', [1, 1, c, c]),
    'conv 3x3': filter('conv', [3, 3, c, c], { algorithm: 'direct' }),
    'conv by Winograd': filter('conv', [3, 3, c, c], { algorithm: 'winograd' }),
    'conv in groups': filter('conv', [3, 3, c / 2, c], { groups: 2 }),
    dwconv: filter('dwconv', [3, 3, c, 1]),
    maxpool: pool('maxpool'),
    avgpool: pool('avgpool'),
    resize: (g, x) => g.resize(x, { layout, size: [h, w], corners: 'align' }),
  };
}
