import fc from 'fast-check';
import { convolutions, optional, upTo } from '../arbitraries.js';
import { pick } from '../../../support/random.js';
import {
  CHANNEL_COUNTS,
  everyChannelCount,
  IRREGULAR_WINDOWS,
  nonFiniteInputs,
  nonFiniteWeights,
  occasionalActivation,
  range,
  squareWindows,
  standardSweeps,
  sweep,
  widePadding,
} from '../sweeps.js';

/** A sweep's channel counts are those of one group. Large images get few outputs, to stay quick. */
function toSpec(size, { kernel, ...options }, random) {
  const { groups = 1 } = options;
  const large = size.h * size.w * size.c > 50_000;
  return {
    op: 'conv',
    size: { ...size, c: size.c * groups },
    kernel,
    outputs: groups * pick(random, large ? [2, 3] : [1, 3, 4, 5, 8, 13]),
    bias: random() < 0.5,
    options: { ...options, activation: occasionalActivation(random) },
  };
}

const forcing = (algorithm, list) => list.map((window) => ({ ...window, algorithm }));

const winogradShapes = squareWindows([3, 5], [1]);
const winograd = forcing('winograd', winogradShapes);
const direct = forcing('direct', winogradShapes);
const pointwise = { kernel: 1, strides: 1 };

const windows = [
  pointwise,
  { kernel: 1, strides: 2 },
  { kernel: 2, strides: 2 },
  ...squareWindows([3, 7], [2]),
  ...direct,
  ...winograd,
  ...IRREGULAR_WINDOWS,
];

const common = [pointwise, direct[0], ...winograd, ...squareWindows([3], [2])];

const grouped = [2, 3, 8].flatMap((groups) =>
  [pointwise, ...squareWindows([3], [1, 2])].map((window) => ({ ...window, groups })),
);

const everyAlgorithm = [pointwise, ...winogradShapes, ...direct, ...winograd];

function* everyOutputCount(window, random) {
  for (const outputs of CHANNEL_COUNTS) {
    yield { size: { h: 6, w: 9, c: pick(random, [1, 3, 8]) }, outputs };
  }
}

function* everyGroupSize() {
  for (const c of range(1, 9)) yield { size: { n: 2, h: 5, w: 9, c } };
}

function* everyHeightAndWidth(window, random) {
  for (const h of range(1, 20)) {
    for (const w of range(1, 20)) yield { size: { h, w, c: pick(random, [1, 3, 4, 6]) } };
  }
}

// Enough channels and pixels for 'auto' to choose Winograd, and for Winograd to take larger tiles.
const networkLayers = () => [
  { size: { h: 29, w: 30, c: 32 }, outputs: 36 },
  { size: { n: 2, h: 14, w: 14, c: 35 }, outputs: 32, mean: 100 },
  { size: { h: 7, w: 7, c: 512 }, outputs: 19 },
  {
    size: { h: 18, w: 21, c: 32 },
    outputs: 32,
    specials: [
      [0, 0, 0, 0, 'Infinity'],
      [0, 8, 7, 31, '-NaN'],
      [0, 17, 20, 5, '-Infinity'],
    ],
  },
];

// Most of each window is padding, as in DeepLab's pyramid.
const atrous = [
  { kernel: 3, strides: 1, dilations: 4, padding: 'same' },
  { kernel: 3, strides: 2, dilations: [1, 6], padding: [1, 6] },
  { kernel: 5, strides: 1, dilations: 5, padding: 'same', groups: 2 },
  { kernel: 3, strides: 1, dilations: 24, padding: 'same' },
];

const atrousLayers = () => [
  { size: { n: 2, h: 9, w: 11, c: 33 }, outputs: 32 },
  { size: { h: 7, w: 8, c: 32 }, outputs: 88, specials: [[0, 6, 0, 3, 'NaN']] },
];

const specs = (fields) =>
  convolutions(
    'conv',
    { outputs: upTo(18), ...fields },
    ({ size, outputs, groups, algorithm, forced, options, ...rest }) => {
      const [count, perGroup] = [groups ?? 1, groups ? 6 : Infinity];
      const c = count * Math.min(size.c, perGroup);
      return {
        ...rest,
        size: { ...size, c },
        outputs: count * Math.min(outputs, perGroup),
        specials: rest.specials.map((special) => special.with(3, special[3] % c)),
        options: { ...options, ...forced, groups, algorithm },
      };
    },
  );

export const conv = {
  op: 'conv',
  toSpec,
  common,
  sweeps: {
    ...standardSweeps(toSpec, windows, common),
    'every output count': sweep(toSpec, common, everyOutputCount),
    groups: sweep(toSpec, grouped, everyGroupSize),
    'NaN and infinity stay in their group': sweep(toSpec, grouped.slice(0, 3), nonFiniteInputs),
    'the automatic choice at every channel count': sweep(toSpec, winogradShapes, everyChannelCount),
    'the automatic choice under wide padding': sweep(toSpec, winogradShapes, widePadding),
    'Winograd at every height and width': sweep(
      toSpec,
      [...winograd, ...winograd.map((window) => ({ ...window, padding: 0 }))],
      everyHeightAndWidth,
    ),
    'network layers under every algorithm': sweep(toSpec, everyAlgorithm, networkLayers),
    'wide dilations': sweep(toSpec, atrous, atrousLayers),
    'a non-finite weight spoils only its own channel': sweep(toSpec, common, nonFiniteWeights),
  },
  arbitrary: fc.oneof(
    {
      weight: 3,
      arbitrary: specs({
        groups: optional(upTo(4), 2),
        algorithm: optional(fc.constantFrom('auto', 'direct')),
      }),
    },
    {
      weight: 1,
      arbitrary: specs({
        kernel: fc.constantFrom(3, 5),
        algorithm: fc.constant('winograd'),
        forced: fc.constant({ strides: 1, dilations: undefined }),
      }),
    },
  ),
};
