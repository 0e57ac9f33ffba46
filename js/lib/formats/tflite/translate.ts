/** Turns a file's graph into the nodes and ports that all formats share. */
import type { FileModel, ModelNode, ModelPort, ModelTensor } from '../../models/model.ts';
import { Call, type Operator } from './call.ts';
import { DTYPES, isConstant, storedOf } from './constants.ts';
import type { FileGraph, FileOperator, FileTensor } from './file.ts';
import { FUSED_ACTIVATIONS, readOptions, type Options } from './options.ts';
import { FORMAT, invalid } from './refusals.ts';
import { lacksOf, OPERATORS } from './support.ts';

/** The tensors that have a value so far. */
class Scope {
  readonly tensors = new Map<FileTensor, ModelTensor>();

  define(tensor: FileTensor): ModelTensor {
    if (this.tensors.has(tensor) || tensor.bytes.length > 0) {
      throw invalid(`tensor '${tensor.name}' gets its value twice`);
    }
    const defined = { name: tensor.name };
    this.tensors.set(tensor, defined);
    return defined;
  }

  read(tensor: FileTensor): ModelTensor {
    const { name, isVariable, isExternal } = tensor;
    let found = this.tensors.get(tensor);
    if (found) return found;
    if (!isConstant(tensor) && !isVariable && !isExternal) {
      const causes = 'the graph has a cycle, is out of order or lacks data';
      throw invalid(`tensor '${name}' is read before it has a value: ${causes}`);
    }
    found = { name, stored: isConstant(tensor) ? storedOf(tensor) : undefined };
    this.tensors.set(tensor, found);
    return found;
  }
}

/** A function of its own, so that the result can hold on to nothing of the file. */
const translatorOf =
  (kind: Operator | undefined, options: Options, inputCount: number): ModelNode['translate'] =>
  (step) =>
    (kind as Operator).add(new Call(step, options, inputCount));

function checkOperator(operator: FileOperator, kind: Operator, label: string): void {
  const { inputs, outputs, optionsType, options } = operator;
  if (inputs.length > kind.inputs || outputs.length !== 1) {
    throw invalid(`${label}: it cannot have ${inputs.length} inputs and ${outputs.length} outputs`);
  }
  if (options.at !== undefined && optionsType !== (kind.options?.[0] ?? optionsType)) {
    throw invalid(`${label}: it has the options of another operator`);
  }
}

function nodeOf(scope: Scope, operator: FileOperator, index: number): ModelNode {
  const { name, inputs, outputs } = operator;
  const [kind, label] = [OPERATORS[name], `operator ${index} (${name})`];
  if (kind) checkOperator(operator, kind, label);
  let options = readOptions(operator, kind?.options?.[1]);
  if (kind?.readFields) options = { ...options, fields: kind.readFields(operator) };
  const lacks = kind ? [] : [name];
  if (!FUSED_ACTIVATIONS[options.activation]) {
    lacks.push(`${name} with fused ${options.activation}`);
  }
  const movesWeights = name === 'DENSIFY' || name === 'DEQUANTIZE';
  for (const tensor of [...inputs, ...outputs]) {
    if (tensor) lacks.push(...lacksOf(tensor, movesWeights || isConstant(tensor)));
  }
  return {
    label,
    inputs: inputs.map((tensor) => tensor && scope.read(tensor)),
    outputs: outputs.map((tensor) => scope.define(tensor)),
    lacks,
    translate: translatorOf(kind, options, inputs.length),
  };
}

function portOf(tensor: ModelTensor, declared: FileTensor, isInput: boolean): ModelPort {
  const { type, shape, signature } = declared;
  const sizes = shape.map((size, axis) => (signature[axis] === -1 ? '?' : size));
  return {
    tensor,
    dtype: DTYPES[type],
    // A result's empty shape can also mean that its rank is unknown.
    signature: isInput || shape.length > 0 ? sizes : null,
    start: isInput ? shape : undefined,
    lacks: lacksOf(declared, false),
  };
}

export function modelOf(graph: FileGraph): FileModel {
  if (graph.outputs.length === 0) throw invalid('it has no outputs');
  const scope = new Scope();
  const outputOf = (tensor: FileTensor): ModelPort => portOf(scope.read(tensor), tensor, false);
  return {
    format: FORMAT,
    layout: 'nhwc',
    scalarShape: [1],
    inputs: graph.inputs.map((tensor) => portOf(scope.define(tensor), tensor, true)),
    nodes: graph.operators.map((operator, index) => nodeOf(scope, operator, index)),
    outputs: graph.outputs.map(outputOf),
    portNamed(name) {
      const tensor = [...scope.tensors.keys()].find((each) => each.name === name);
      return tensor && outputOf(tensor);
    },
  };
}
