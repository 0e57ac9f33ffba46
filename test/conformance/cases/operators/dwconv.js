import fc from 'fast-check';
import { convolutions } from '../arbitraries.js';
import {
  everyChannelCount,
  everyLength,
  IRREGULAR_WINDOWS,
  nonFiniteWeights,
  occasionalActivation,
  range,
  squareWindows,
  standardSweeps,
  sweep,
} from '../sweeps.js';

const toSpec = (size, { kernel, multiplier = 1, ...options }, random) => ({
  op: 'dwconv',
  size,
  kernel,
  outputs: size.c * multiplier,
  bias: random() < 0.5,
  options: { ...options, activation: occasionalActivation(random) },
});

const windows = [
  ...squareWindows(range(1, 7), [1, 2, 3]),
  { kernel: 3, strides: 2, padding: { top: 0, bottom: 1, left: 1, right: 1 } },
  { kernel: 5, strides: 2, padding: { top: 1, bottom: 2, left: 2, right: 2 } },
  { kernel: 3, strides: 2, padding: 'same' },
  { kernel: 3, strides: 1 },
  { kernel: 5, strides: 2 },
  ...IRREGULAR_WINDOWS,
];

const common = [
  ...squareWindows([3, 5], [1, 2]),
  ...squareWindows([7], [2]),
  { kernel: [2, 4], strides: [1, 3], dilations: 2, padding: 'same' },
];

const multiplied = [2, 3, 4, 5].flatMap((multiplier) =>
  squareWindows([3], [1, 2]).map((window) => ({ ...window, multiplier })),
);

export const dwconv = {
  op: 'dwconv',
  toSpec,
  common,
  sweeps: {
    ...standardSweeps(toSpec, windows, common),
    'multipliers at every channel count': sweep(toSpec, multiplied, everyChannelCount),
    'multipliers at every width': sweep(toSpec, multiplied, everyLength('w')),
    'large kernels': sweep(toSpec, squareWindows([9, 13, 31], [1, 2]), everyChannelCount),
    'a non-finite weight spoils only its own channel': sweep(toSpec, common, nonFiniteWeights),
  },
  arbitrary: convolutions(
    'dwconv',
    { multiplier: fc.constantFrom(1, 1, 1, 2, 3, 4, 5) },
    ({ multiplier, ...spec }) => ({ ...spec, outputs: spec.size.c * multiplier }),
  ),
};
