/** Turns a file's main graph into the nodes and ports that all formats share. */
import type { FileModel, ModelPort, ModelTensor } from '../../models/model.ts';
import { DTYPES } from './constants.ts';
import type { FileTensor, TfliteFile } from './file.ts';
import { NodeMaker } from './nodes.ts';
import { FORMAT } from './refusals.ts';
import { Scope } from './scope.ts';
import { lacksOf } from './support.ts';

const SCALAR_SHAPE = [1];

/** An empty shape is a scalar's, or for an output may mean that its rank is unknown. */
function portOf(tensor: ModelTensor, declared: FileTensor): ModelPort {
  const { type, shape, signature } = declared;
  const sizes = shape.map((size, axis) => (signature[axis] === -1 ? '?' : size));
  return {
    tensor,
    dtype: DTYPES[type],
    signature: shape.length > 0 ? sizes : null,
    lacks: type === 'FLOAT64' ? ['FLOAT64 inputs or outputs'] : lacksOf(declared),
  };
}

function inputOf(tensor: ModelTensor, declared: FileTensor): ModelPort {
  const port = portOf(tensor, declared);
  return port.signature
    ? { ...port, start: declared.shape }
    : { ...port, signature: SCALAR_SHAPE, isScalar: true };
}

export function modelOf(file: TfliteFile): FileModel {
  const graph = file.subgraph(0);
  const scope = new Scope(new Map());
  const outputOf = (tensor: FileTensor): ModelPort => portOf(scope.read(tensor), tensor);
  return {
    format: FORMAT,
    layout: 'nhwc',
    scalarShape: SCALAR_SHAPE,
    inputs: graph.inputs.map((tensor) => inputOf(scope.define(tensor), tensor)),
    nodes: new NodeMaker(file).nodesOf(graph, scope),
    outputs: graph.outputs.map(outputOf),
    portNamed(name) {
      const tensor = [...scope.tensors.keys()].find((each) => each.name === name);
      return tensor && outputOf(tensor);
    },
  };
}
