import { poolings } from '../arbitraries.js';
import {
  CHANNEL_COUNTS,
  IRREGULAR_WINDOWS,
  occasionalActivation,
  squareWindows,
  standardSweeps,
  sweep,
} from '../sweeps.js';

const windows = [
  { kernel: 2, strides: 2 },
  { kernel: 2, strides: 2, ceil: true },
  { kernel: 3, strides: 2 },
  { kernel: 3, strides: 2, ceil: true },
  { kernel: 3, strides: 2, padding: 'same' },
  { kernel: 3, strides: 3, padding: 1, ceil: true },
  { kernel: 7, strides: 7 },
  ...squareWindows([1, 2, 3], [1, 2, 3]),
  ...squareWindows([4, 5, 7, 13, 31], [1, 2]),
  ...IRREGULAR_WINDOWS,
];

const common = [
  { kernel: 2, strides: 2 },
  ...squareWindows([3], [1, 2]),
  ...squareWindows([5], [1]),
  { kernel: [13, 3], strides: 1, padding: 'same' },
  { kernel: [2, 13], strides: [1, 3], dilations: 2, padding: 'same', ceil: true },
];

const wholeImages = [1, 2, 7, [3, 14], 20].map((kernel) => ({ kernel }));

function* imageOfOneWindow({ kernel }) {
  const [h, w = h] = [kernel].flat();
  for (const c of CHANNEL_COUNTS) yield { size: { n: 2, h, w, c } };
}

/** `flags` maps each of the operator's own boolean options to its fast-check generator. */
export function pooling(op, flags = {}) {
  const toSpec = (size, { kernel, ...options }, random) => ({
    op,
    size,
    // Negative data shows up a maximum that starts from zero or takes in the padding.
    mean: -1,
    options: {
      window: kernel,
      ...Object.fromEntries(Object.keys(flags).map((flag) => [flag, random() < 0.5])),
      ...options,
      activation: occasionalActivation(random),
    },
  });
  return {
    op,
    toSpec,
    common,
    sweeps: {
      ...standardSweeps(toSpec, windows, common),
      'a window as large as the image': sweep(toSpec, wholeImages, imageOfOneWindow),
      'large windows across strips': sweep(toSpec, squareWindows([13, 31], [1]), () => [
        { size: { h: 150, w: 20, c: 5 } },
        { size: { h: 5, w: 1500, c: 3 } },
      ]),
    },
    arbitrary: poolings(op, flags),
  };
}
