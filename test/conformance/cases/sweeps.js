// Sweeps shared by all operators. Each takes `windows`, a list of { kernel, ...options }, and the
// operator's toSpec(size, window, random), which fills in whatever the sweep leaves open.
import { pair } from '../reference/geometry.js';
import { SPECIALS } from './jobs.js';
import { pick, randomStream } from '../../support/random.js';

export const LAYOUTS = ['nhwc', 'nchw'];

export const range = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i);

export const CHANNEL_COUNTS = [...range(1, 20), 31, 32, 33, 63, 64, 65, 130];

const LARGE_IMAGES = [
  { h: 300, w: 700, c: 3 },
  { h: 3, w: 5000, c: 1 },
  { h: 5000, w: 2, c: 2 },
  { h: 40, w: 40, c: 700 },
  { h: 70, w: 300, c: 9 },
];

/** Makes a sweep of the partial specs that variants(window, random) yields, in both layouts. */
export const sweep = (toSpec, windows, variants) =>
  function* () {
    const random = randomStream(1);
    for (const layout of LAYOUTS) {
      for (const window of windows) {
        for (const { size, options, ...rest } of variants(window, random)) {
          const spec = toSpec({ n: 1, ...size }, { ...window, ...options, layout }, random);
          yield { ...spec, ...rest };
        }
      }
    }
  };

/** Every length that gives up to two tiles of 16 outputs and a remainder, with few and many channels. */
export const everyLength = (axis) =>
  function* ({ kernel, strides = 1, padding }, random) {
    const along = axis === 'h' ? 0 : 1;
    const across = padding ? 1 : pair(kernel)[1 - along];
    for (const length of range(1, 35 * Math.min(pair(strides)[along], 2))) {
      for (const c of [pick(random, [1, 2, 3]), pick(random, [4, 5, 8, 11])]) {
        const other = across + pick(random, [0, 1, 2, 5, 8]);
        yield { size: { h: other, w: other, c, [axis]: length } };
      }
    }
  };

export function* everyChannelCount(window, random) {
  for (const c of CHANNEL_COUNTS) {
    yield { size: { n: pick(random, [1, 1, 2]), h: 7, w: pick(random, [7, 10, 19]), c } };
  }
}

const largeImages = () => LARGE_IMAGES.map((size) => ({ size }));

export function* widePadding() {
  const paddings = [
    9,
    [0, 20],
    [20, 0],
    { top: 8, bottom: 0, left: 0, right: 37 },
    { top: 0, bottom: 8, left: 37, right: 0 },
  ];
  for (const padding of paddings) {
    for (const c of [1, 3, 4, 9]) {
      yield { size: { h: 1, w: 1, c }, options: { padding } };
      yield { size: { n: 2, h: 8, w: 11, c }, options: { padding } };
    }
  }
}

/** One non-finite element in each column in turn, so that it meets every lane and tile edge. */
export function* nonFiniteInputs(window, random) {
  const [h, w] = [7, 19];
  for (const x of range(0, w - 1)) {
    for (const [turn, kind] of SPECIALS.entries()) {
      const c = pick(random, [1, 2, 3, 4, 5, 9, 17]);
      const special = [0, (x + turn) % h, x, Math.floor(random() * c), kind];
      yield { size: { h, w, c }, specials: [special] };
    }
  }
}

export function* nonFiniteWeights() {
  for (const badWeight of SPECIALS) {
    for (const c of [2, 3, 4, 9]) yield { size: { h: 7, w: 19, c }, badWeight };
  }
}

/** The sweeps that every operator gets: all its windows, and the `common` ones where it costs more. */
export const standardSweeps = (toSpec, windows, common) => ({
  'every width': sweep(toSpec, windows, everyLength('w')),
  'every height': sweep(toSpec, windows, everyLength('h')),
  'every channel count': sweep(toSpec, windows, everyChannelCount),
  'padding wider than the window': sweep(toSpec, windows, widePadding),
  'NaN and infinity reach only their own windows': sweep(toSpec, common, nonFiniteInputs),
  'images of many bands and strips': sweep(toSpec, common, largeImages),
});

/** Every pairing of a square kernel and a stride, padded by half the kernel. */
export const squareWindows = (kernels, strideList) =>
  kernels.flatMap((kernel) =>
    strideList.map((strides) => ({ kernel, strides, padding: kernel >> 1 })),
  );

/** Windows that no tuned path is likely to cover. */
export const IRREGULAR_WINDOWS = [
  { kernel: [1, 7], strides: 1, padding: 'same' },
  { kernel: [7, 1], strides: 1, padding: 'same' },
  { kernel: [2, 3], strides: [1, 2], padding: 'same-lower' },
  { kernel: [5, 3], strides: [2, 1], padding: 'same' },
  { kernel: [3, 9], strides: [3, 4], padding: [1, 4] },
  { kernel: 3, strides: 1, dilations: 2, padding: 2 },
  { kernel: 3, strides: 2, dilations: [3, 2], padding: 'same' },
];

/** Mostly none, because a clamp hides wrong values. */
export const occasionalActivation = (random) =>
  random() < 0.8 ? undefined : pick(random, ['relu', 'relu6', { min: -0.5, max: -0.03125 }]);
