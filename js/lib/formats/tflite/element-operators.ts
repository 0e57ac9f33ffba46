/** The operators whose output has the shape of their inputs. */
import type { Attributes } from '../../plans/attributes.ts';
import { cast } from '../../plans/shapes.ts';
import type { Operator, Operators } from './call.ts';
import { FUSED_ACTIVATIONS } from './options.ts';

const unary = (name: string, attributes?: Attributes): Operator => ({
  inputs: 1,
  add: (call) => call.finish(name, [call.value()], attributes),
});

const binary = (name: string, optionsType?: number): Operator => ({
  inputs: 2,
  options: optionsType ? [optionsType, 'a'] : undefined,
  add: (call) => call.finish(name, [call.value(0), call.value(1)]),
});

export const ELEMENT_OPERATORS: Operators = {
  ADD: binary('add', 11),
  SUB: binary('sub', 28),
  MUL: binary('mul', 21),
  RELU: unary('activate', FUSED_ACTIVATIONS.RELU),
  RELU6: unary('activate', FUSED_ACTIVATIONS.RELU6),
  RELU_N1_TO_1: unary('activate', FUSED_ACTIVATIONS.RELU_N1_TO_1),
  RELU_0_TO_1: unary('activate', { clamp: [0, 1] }),
  LOGISTIC: unary('sigmoid'),
  HARD_SWISH: unary('hardswish'),
  PRELU: binary('prelu'),
  LEAKY_RELU: {
    inputs: 1,
    options: [75, 'f'],
    add: (call) => call.finish('prelu', [call.value(), call.graph.scalar(call.fields[0])]),
  },
  SOFTMAX: {
    inputs: 1,
    options: [9, 'f'],
    add: (call) => call.finish('softmax', [call.value()], { axis: -1, beta: call.fields[0] }),
  },
  DEQUANTIZE: { inputs: 1, add: (call) => cast(call.graph, call.value(), 'float32') },
  // Sparse tensors are expanded as they are read.
  DENSIFY: { inputs: 1, add: (call) => call.value() },
};
