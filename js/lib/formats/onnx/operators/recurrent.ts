/** LSTM and GRU. */
import type { Operator, Operators } from '../node.ts';

/** X, W, R, B, sequence_lens, initial_h, initial_c and P */
const INPUTS = [
  'batched',
  'constant',
  'constant',
  'constant',
  'plain',
  'batched',
  'batched',
  'plain',
];

const recurrent =
  (kind: 'lstm' | 'gru', defaultActivations: string[]): Operator =>
  (node) => {
    node.ignore('hidden_size', 'activation_alpha', 'activation_beta');
    const isDefault = (name: string, index: number) =>
      name.toLowerCase() === defaultActivations[index % defaultActivations.length];
    if (!(node.texts('activations') ?? []).every(isDefault)) {
      node.lack(`${node.operator} with other activations than the default ones`);
    }
    const direction = node.choice('direction', { forward: 1, reverse: -1, bidirectional: 2 });
    const isBatchFirst = node.flag('layout');
    const attributes = {
      reverses: direction < 0,
      alpha: node.float('clip', 0),
      couplesGates: node.flag('input_forget'),
      resetsAfter: node.flag('linear_before_reset'),
    };
    return (call) => {
      const inputs = INPUTS.map((role, position) => {
        const value =
          role === 'constant' ? call.optionalConstant(position) : call.optional(position);
        return value && isBatchFirst && role === 'batched'
          ? call.transpose(value, [1, 0, 2])
          : value;
      });
      const results = call.step.recurrent(kind, inputs, attributes);
      if (results[1].shape[0] !== Math.abs(direction)) {
        throw new RangeError('its weights are for another number of directions');
      }
      if (!isBatchFirst) return results;
      return results.map((result, index) =>
        call.transpose(result, index ? [1, 0, 2] : [2, 0, 1, 3]),
      );
    };
  };

export const RECURRENT: Operators = {
  LSTM: recurrent('lstm', ['sigmoid', 'tanh', 'tanh']),
  GRU: recurrent('gru', ['sigmoid', 'tanh']),
};
