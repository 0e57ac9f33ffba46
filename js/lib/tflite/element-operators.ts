/** The operators whose output has the shape of their inputs. */
import type { Activation } from '../types.ts';
import type { Translation, Translations } from './step.ts';

/** Those that an operator's options can name. Each is also an operator of that name. */
export const FUSED_ACTIVATIONS: Record<string, Activation | undefined> = {
  NONE: undefined,
  RELU: 'relu',
  RELU_N1_TO_1: { min: -1, max: 1 },
  RELU6: 'relu6',
};

const activating = (activation?: Activation): Translation => ({
  inputs: 1,
  add: (step) => step.g.activate(step.value(), activation as Activation),
});

const arithmetic = (kind: 'add' | 'sub' | 'mul', optionsType: number): Translation => ({
  inputs: 2,
  optionsType,
  activationSlot: 0,
  add: (step) => step.g[kind](step.value(0), step.value(1), { activation: step.activation }),
});

/** Weights are widened and expanded where they are used, so these only pass their input on. */
const RENAMING: Translation = { inputs: 1, add: (step) => step.constant(0) };

export const ELEMENT_OPERATORS: Translations = {
  ADD: arithmetic('add', 11),
  SUB: arithmetic('sub', 28),
  MUL: arithmetic('mul', 21),
  RELU: activating(FUSED_ACTIVATIONS.RELU),
  RELU6: activating(FUSED_ACTIVATIONS.RELU6),
  RELU_N1_TO_1: activating(FUSED_ACTIVATIONS.RELU_N1_TO_1),
  RELU_0_TO_1: activating({ min: 0, max: 1 }),
  LOGISTIC: activating('sigmoid'),
  HARD_SWISH: activating('hardswish'),
  PRELU: { inputs: 2, add: (step) => step.g.prelu(step.value(0), step.value(1)) },
  LEAKY_RELU: {
    inputs: 1,
    optionsType: 75,
    add: (step) => step.g.prelu(step.value(), step.options.float(0)),
  },
  SOFTMAX: {
    inputs: 1,
    optionsType: 9,
    add: (step) => step.g.softmax(step.value(), { beta: step.options.float(0) }),
  },
  DEQUANTIZE: RENAMING,
  DENSIFY: RENAMING,
};
