/** LSTMs over a whole sequence. */
import type { GraphValue } from '../../plans/graph.ts';
import { reshape, transpose } from '../../plans/shapes.ts';
import type { Call, Operators } from './call.ts';
import type { FileOperator } from './file.ts';
import type { Options } from './options.ts';

/** Where each group of one direction's inputs starts, counted from its first. */
const [WEIGHTS, RECURRENT, PEEPHOLES, BIASES, PROJECTION, DIRECTION_INPUTS] = [0, 4, 8, 11, 15, 17];

/** The graph's gates are input, output, forget and cell. These are their places in the file. */
const GATES = [0, 3, 1, 2];
const PEEPHOLE_GATES = [0, 2, 1];

/** `first` is the position of the direction's weights, and `state` that of its two states. */
function direction(
  call: Call,
  first: number,
  state: number,
  isTimeMajor: number,
  reverses = false,
) {
  const { graph, step } = call;
  // Without weights, the input gate is 1 - sigmoid(forget), which is sigmoid(-forget).
  function joined(group: number, gates: readonly number[]): GraphValue {
    const parts = gates.map((gate) =>
      gate || step.has(first + group)
        ? step.constant(first + group + gate)
        : call.compute('neg', step.constant(first + group + 1)),
    );
    return graph.apply('concat', parts, { axis: 0 });
  }
  const reordered = (x: GraphValue): GraphValue =>
    isTimeMajor ? x : transpose(graph, x, [1, 0, 2]);

  const biases = joined(BIASES, GATES);
  const operands = [
    joined(WEIGHTS, GATES),
    joined(RECURRENT, GATES),
    // The layer takes a second bias, for the recurrent product, and then the sequences' lengths.
    graph.apply('pad', [biases], { after: biases.shape }),
    undefined,
    call.optional(state),
    call.optional(state + 1),
    step.has(first + PEEPHOLES + 1) ? joined(PEEPHOLES, PEEPHOLE_GATES) : undefined,
  ].map((operand) => operand && reshape(graph, operand, [1, ...operand.shape]));
  const attributes = { reverses, beta: call.fields[1] };
  const [y] = call.step.recurrent('lstm', [reordered(call.value()), ...operands], attributes);
  return reordered(reshape(graph, y, y.shape.toSpliced(1, 1)));
}

function lackOf({ activation }: Options, inputs: FileOperator['inputs'], firsts: number[]) {
  if (activation !== 'TANH') return `the activation ${activation}`;
  return firsts.some((first) => inputs[first + PROJECTION]) && 'a projection';
}

function bidirectional(call: Call): GraphValue[] {
  const [, , , merges, isTimeMajor] = call.fields;
  const outputs = [
    direction(call, 1, 35, isTimeMajor),
    direction(call, 1 + DIRECTION_INPUTS, 37, isTimeMajor, true),
  ];
  return merges ? [call.graph.apply('concat', outputs, { axis: 2 })] : outputs;
}

export const LSTM_OPERATORS: Operators = {
  UNIDIRECTIONAL_SEQUENCE_LSTM: {
    inputs: 24,
    options: [71, 'affbbb'],
    lacks: (options, inputs) =>
      lackOf(options, inputs, [1]) ||
      (inputs.slice(20).some(Boolean) && 'layer normalization') ||
      (options.fields[5] !== 0 && 'diagonal weights'),
    resetsState: true,
    add: (call) => direction(call, 1, 18, call.fields[3]),
  },
  BIDIRECTIONAL_SEQUENCE_LSTM: {
    inputs: 48,
    outputs: 2,
    options: [69, 'affbt'],
    lacks: (options, inputs) =>
      lackOf(options, inputs, [1, 1 + DIRECTION_INPUTS]) ||
      (inputs.slice(39).some(Boolean) && 'an auxiliary input'),
    resetsState: true,
    add: bidirectional,
  },
};
