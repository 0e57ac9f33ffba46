/** LSTM and GRU. The input's part of every gate is one product for all steps. */
import type { GraphValue } from '../../../plans/graph.ts';
import { checkRank, type Call } from '../call.ts';
import type { Node, Operator, Operators } from '../node.ts';

const [X, W, R, B, LENGTHS, FIRST_HIDDEN, FIRST_CELL, PEEPHOLES] = [0, 1, 2, 3, 4, 5, 6, 7];

function readCommon(node: Node, defaultActivations: string[]) {
  node.ignore('hidden_size', 'activation_alpha', 'activation_beta');
  const isDefault = (name: string, index: number) =>
    name.toLowerCase() === defaultActivations[index % defaultActivations.length];
  if (!(node.texts('activations') ?? []).every(isDefault)) {
    node.lack(`${node.operator} with other activations than the default ones`);
  }
  const direction = node.choice('direction', { forward: 1, reverse: -1, bidirectional: 2 });
  return {
    directions: Math.abs(direction),
    isBatchFirst: node.flag('layout'),
    attributes: { reverses: direction < 0, alpha: node.float('clip', 0) },
  };
}

type Common = ReturnType<typeof readCommon>;

/** An input with the batch as its second axis. */
function batchSecond(
  call: Call,
  position: number,
  { isBatchFirst }: Common,
): GraphValue | undefined {
  const value = call.optional(position);
  return value && isBatchFirst ? call.transpose(value, [1, 0, 2]) : value;
}

/** The two halves of B: for the input, and for the hidden state. */
function biasesOf(call: Call): GraphValue[] {
  const both = call.optionalConstant(B);
  if (!both) return [];
  const size = checkRank('B', both, 2)[1] / 2;
  return [call.slice(both, 1, 0, size), call.slice(both, 1, size, size)];
}

function gatesOf(call: Call, bias: GraphValue | undefined, common: Common): GraphValue {
  const [x, weights] = [batchSecond(call, X, common) ?? call.value(X), call.constant(W)];
  const [steps, batch] = checkRank('X', x, 3);
  const [, size, features] = checkRank('W', weights, 3);
  const filter = call.reshape(weights, [common.directions * size, features]);
  const gates = call.apply('dense', [x, filter, bias], { filterLayout: 'ohwi' });
  return call.reshape(gates, [steps, batch, common.directions, size]);
}

function resultsOf(call: Call, results: GraphValue[], { isBatchFirst }: Common): GraphValue[] {
  if (!isBatchFirst) return results;
  return results.map((result, index) => call.transpose(result, index ? [1, 0, 2] : [2, 0, 1, 3]));
}

const lstm: Operator = (node) => {
  const common = readCommon(node, ['sigmoid', 'tanh', 'tanh']);
  const attributes = { ...common.attributes, couplesGates: node.flag('input_forget') };
  return (call) => {
    const biases = biasesOf(call);
    const gates = gatesOf(call, biases.length > 0 ? call.map('add', ...biases) : undefined, common);
    const states = [FIRST_HIDDEN, FIRST_CELL].map((position) =>
      batchSecond(call, position, common),
    );
    const inputs = [
      gates,
      call.constant(R),
      ...states,
      call.optional(PEEPHOLES),
      call.optional(LENGTHS),
    ];
    return resultsOf(call, call.graph.applyAll('lstm', inputs, attributes), common);
  };
};

const gru: Operator = (node) => {
  const common = readCommon(node, ['sigmoid', 'tanh']);
  const attributes = { ...common.attributes, resetsAfter: node.flag('linear_before_reset') };
  return (call) => {
    const [inputBias, hiddenBias] = biasesOf(call);
    const state = batchSecond(call, FIRST_HIDDEN, common);
    const inputs = [
      gatesOf(call, inputBias, common),
      call.constant(R),
      hiddenBias,
      state,
      call.optional(LENGTHS),
    ];
    return resultsOf(call, call.graph.applyAll('gru', inputs, attributes), common);
  };
};

export const RECURRENT: Operators = { LSTM: lstm, GRU: gru };
