// Sequence LSTMs. LiteRT.js loads no model with variable tensors, so lstm.test.js checks these.
import { randomTensor } from '../../../support/random.js';
import { float, input, op, several, TANH } from '../graphs.js';
import { sampleList } from './list.js';

const { samples, add, addOp } = sampleList();
export { samples };

export const [STEPS, BATCH, INPUTS, UNITS] = [9, 2, 3, 5];
let seed = 0;

/** The 17 inputs of one direction. With `isCoupled`, the input gate has no weights. */
export function lstmWeights({ isCoupled, hasPeepholes } = {}) {
  const gates = (count, ...shape) =>
    Array.from({ length: count }, (_, gate) =>
      isCoupled && !gate ? null : randomTensor(shape, ++seed),
    );
  const peepholes = hasPeepholes ? gates(3, UNITS) : [null, null, null];
  return [
    ...gates(4, UNITS, INPUTS),
    ...gates(4, UNITS, UNITS),
    ...peepholes,
    ...gates(4, UNITS),
    null,
    null,
  ];
}

const states = (count) =>
  Array.from({ length: count }, () => ({ shape: [BATCH, UNITS], more: [undefined, 1] }));
const sequence = (isTimeMajor, size) => (isTimeMajor ? [STEPS, BATCH, size] : [BATCH, STEPS, size]);

export const lstm = ({
  isTimeMajor = 0,
  clip = 0,
  activation = TANH,
  weights = lstmWeights(),
  more = [],
} = {}) =>
  op(
    'UNIDIRECTIONAL_SEQUENCE_LSTM',
    [input(...sequence(isTimeMajor, INPUTS)), ...weights, ...states(2), ...more],
    sequence(isTimeMajor, UNITS),
    [activation, float(clip), 0, isTimeMajor],
  );

for (const [detail, options] of Object.entries({
  'as Keras writes it': { clip: 10, more: Array(4).fill(null) },
  'with time first': { isTimeMajor: 1 },
  'with a clipped cell': { clip: 0.5 },
  'with peepholes': { weights: lstmWeights({ hasPeepholes: true }) },
  'with coupled gates': { weights: lstmWeights({ isCoupled: true, hasPeepholes: true }) },
})) {
  add(`UNIDIRECTIONAL_SEQUENCE_LSTM ${detail}`, lstm(options));
}

const bothWays = (isTimeMajor) => [
  input(...sequence(isTimeMajor, INPUTS)),
  ...lstmWeights(),
  ...lstmWeights(),
  ...states(4),
  ...Array(9).fill(null),
];
const BOTH = 'BIDIRECTIONAL_SEQUENCE_LSTM';
addOp('merged', BOTH, bothWays(1), sequence(1, 2 * UNITS), [TANH, 0, 0, 1]);
add(
  BOTH,
  ...several(op(BOTH, bothWays(0), [], [TANH, 0, 0, 0, 0]), sequence(0, UNITS), sequence(0, UNITS)),
);
