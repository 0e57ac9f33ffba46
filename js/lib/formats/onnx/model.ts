/** Reads an .onnx file into what js/lib/models/ runs. */
import type {
  ExternalData,
  FileModel,
  ModelNode,
  ModelPort,
  ModelTensor,
} from '../../models/model.ts';
import { describeOtherFile } from '../file-kind.ts';
import { GraphReader } from './graphs.ts';
import { inRunningOrder } from './order.ts';
import { Decoder, type GraphProto, type ModelProto, type ValueProto } from './protos.ts';
import { invalid, quote } from './refusals.ts';
import { Scope } from './scope.ts';
import { describeType, DOUBLE, dtypeOf } from './types.ts';
import { Weights } from './weights.ts';
import { decoding } from './wire.ts';

/** Nothing marks an .onnx file, so other kinds are looked for only if it does not decode. */
function decode(decoder: Decoder, file: Uint8Array): ModelProto & { graph: GraphProto } {
  try {
    const { graph, ...rest } = decoding(() => decoder.model());
    if (graph) return { graph, ...rest };
    throw invalid('the file holds no graph');
  } catch (error) {
    const kind = describeOtherFile(file);
    throw kind && !kind.includes('compileOnnx') ? invalid(`the file is ${kind}`) : error;
  }
}

function portOf(tensor: ModelTensor, { type, isTensor, dims }: ValueProto): ModelPort {
  const dtype = dtypeOf(type);
  const port = { tensor, dtype, signature: dims };
  if (!isTensor) return { ...port, lacks: ['sequences, maps or optionals as inputs or outputs'] };
  if (type === DOUBLE) return { ...port, lacks: ['inputs or outputs of type float64'] };
  return type && !dtype ? { ...port, lacks: [describeType(type)] } : port;
}

function inputsOf(graph: GraphProto, scope: Scope): ModelPort[] {
  // Until IR version 4, all weights had to be listed as inputs too.
  const weights = new Set([...graph.initializers.map(({ name }) => name), ...graph.sparse]);
  return graph.inputs
    .filter(({ name }) => !weights.has(name))
    .map((input) => {
      if (input.isTensor && !input.type) throw invalid(`input ${quote(input.name)} has no type`);
      return portOf(scope.define(input.name), input);
    });
}

export function readModel(file: Uint8Array, externalData: ExternalData): FileModel {
  const weights = new Weights(file, externalData);
  const decoder = new Decoder(file);
  const { graph, functions, opset, producer } = decode(decoder, file);
  const scope = new Scope({ opset, producer, callers: [] }, 0);
  const inputs = inputsOf(graph, scope);
  const nodes: ModelNode[] = [];
  new GraphReader(functions, weights).addGraph(graph, scope, nodes);
  const outputs = graph.outputs.map((output) => {
    const tensor = scope.find(output.name, "the graph's outputs");
    if (!tensor) throw invalid('an output has no name');
    return portOf(tensor, output);
  });

  let declared: Map<string, ValueProto> | undefined;
  function portNamed(name: string): ModelPort | undefined {
    const tensor = scope.tensors.get(name);
    if (!tensor) return undefined;
    const port = [...outputs, ...inputs].find((each) => each.tensor === tensor);
    if (port) return port;
    const decodeAll = () => graph.values.map((span) => decoder.valueAt(span));
    declared ??= new Map(decoding(decodeAll).map((value) => [value.name, value]));
    // Edits to a graph often leave the shapes in between stale, but seldom the types.
    return { tensor, dtype: dtypeOf(declared.get(name)?.type ?? 0), signature: null };
  }

  const ordered = inRunningOrder(nodes);
  return {
    format: 'ONNX',
    layout: null,
    scalarShape: [],
    inputs,
    outputs,
    nodes: ordered,
    portNamed,
  };
}
