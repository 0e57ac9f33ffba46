/** Reads a file's graphs into plain objects, with every index checked. */
import { unsupported } from '../../errors.ts';
import { MOST_NODES } from '../../models/model.ts';
import { describeOtherFile } from '../file-kind.ts';
import { operatorName, typeName } from './names.ts';
import { invalid } from './refusals.ts';
import { CheckedBuffer, Table } from './table.ts';

const SCHEMA_VERSION = 3;
const MOST_TENSORS = 4 * MOST_NODES;
export const MOST_DIMENSIONS = 16;

export interface FileTensor {
  readonly name: string;
  readonly type: string;
  readonly shape: readonly number[];
  /** The shape with -1 for each size that the converter left open, or empty. */
  readonly signature: readonly number[];
  /** Empty unless the tensor is a constant. */
  readonly bytes: Uint8Array;
  readonly sparsity: Table;
  readonly isQuantized: boolean;
  readonly isVariable: boolean;
  readonly isExternal: boolean;
}

export interface FileOperator {
  /** A builtin's name in the schema, or 'custom operator NAME'. */
  readonly name: string;
  /** An optional input that is left out is undefined. */
  readonly inputs: readonly (FileTensor | undefined)[];
  readonly outputs: readonly FileTensor[];
  readonly optionsType: number;
  readonly options: Table;
  /** The schema's BuiltinOptions2, for the newest operators. */
  readonly moreOptions: Table;
  readonly customOptions: Uint8Array;
}

export interface FileGraph {
  readonly inputs: readonly FileTensor[];
  readonly outputs: readonly FileTensor[];
  readonly operators: readonly FileOperator[];
}

export interface TfliteFile {
  /** The main graph is the first. The others are read only if it calls them. */
  subgraph(index: number): FileGraph;
}

function itemOf<Item>(items: readonly Item[], index: number, kind: string): Item {
  if (index >= 0 && index < items.length) return items[index];
  throw invalid(`${kind} index ${index} is out of range: there are ${items.length}`);
}

/** A vector, or else the offset and size in the next two slots of bytes after the tables. */
function bytesOf(table: Table, vectorSlot: number, offsetSlot: number): Uint8Array {
  const offset = table.long(offsetSlot);
  return offset > 1
    ? table.file.range(offset, table.long(offsetSlot + 1))
    : table.bytes(vectorSlot);
}

function readOperatorName(code: Table): string {
  // Old files have only the one-byte code, which new files cap at 127.
  const name = operatorName(Math.max(code.byte(0), code.int(3)));
  return name === 'CUSTOM' ? `custom operator ${code.text(1).slice(0, 80)}` : name;
}

/** Converters give plain integers no scale, or one of 0. Blocks of scales are in the details. */
const isQuantized = (quantization: Table): boolean =>
  quantization.byte(4) !== 0 || quantization.bytes(2, 4).subarray(0, 1024).some(Boolean);

function readTensor(tensor: Table, buffers: readonly Uint8Array[]): FileTensor {
  const [name, shape] = [tensor.text(3), tensor.ints(0, 'dimensions', MOST_DIMENSIONS)];
  if (shape.some((size) => size < 0)) {
    throw invalid(`tensor '${name}' has a negative size: [${shape.join(', ')}]`);
  }
  const [type, buffer] = [typeName(tensor.byte(1)), tensor.int(2)];
  return {
    name,
    type,
    shape,
    signature: tensor.ints(7, 'dimensions', MOST_DIMENSIONS),
    bytes: buffer ? itemOf(buffers, buffer, 'buffer') : tensor.file.range(0, 0),
    sparsity: tensor.table(6),
    isQuantized: /INT/.test(type) && isQuantized(tensor.table(4)),
    isVariable: tensor.byte(5) !== 0,
    isExternal: tensor.int(10) !== 0,
  };
}

function readGraph(graph: Table, names: string[], buffers: readonly Uint8Array[]): FileGraph {
  const tensors = graph.tables(0, 'tensors', MOST_TENSORS).map((each) => readTensor(each, buffers));
  const tensorAt = (index: number): FileTensor => itemOf(tensors, index, 'tensor');
  const indices = (table: Table, slot: number): number[] =>
    table.ints(slot, 'inputs or outputs', MOST_NODES);
  return {
    inputs: indices(graph, 1).map(tensorAt),
    outputs: indices(graph, 2).map(tensorAt),
    operators: graph.tables(3, 'operators', MOST_NODES).map((operator) => ({
      name: itemOf(names, operator.int(0), 'operator code'),
      inputs: indices(operator, 1).map((index) => (index === -1 ? undefined : tensorAt(index))),
      outputs: indices(operator, 2).map(tensorAt),
      optionsType: operator.byte(3),
      options: operator.table(4),
      moreOptions: operator.table(12),
      customOptions: bytesOf(operator, 5, 9),
    })),
  };
}

export function readFile(bytes: Uint8Array): TfliteFile {
  if (String.fromCharCode(...bytes.subarray(4, 8)) !== 'TFL3') {
    const kind =
      describeOtherFile(bytes) ?? "truncated or of another kind: it lacks the mark 'TFL3'";
    throw invalid(`the file is ${kind}`);
  }
  const file = new CheckedBuffer(bytes);
  const root = new Table(file, file.__indirect(0));
  if (root.int(0) !== SCHEMA_VERSION) {
    throw root.int(0) > 0
      ? unsupported(`schema version ${root.int(0)}, not ${SCHEMA_VERSION}`)
      : invalid('the file is corrupt: it has no schema version');
  }
  const names = root.tables(1, 'operator codes', MOST_NODES).map(readOperatorName);
  const buffers = root.tables(4, 'buffers', 2 * MOST_TENSORS).map((each) => bytesOf(each, 0, 1));
  const tables = root.tables(2, 'subgraphs', MOST_NODES);
  const graphs: Partial<Record<number, FileGraph>> = {};
  return {
    subgraph: (index) =>
      (graphs[index] ??= readGraph(itemOf(tables, index, 'subgraph'), names, buffers)),
  };
}
