/**
 * What a reader makes of a file, whatever its format. Readers only translate: shapes, steering
 * values, sharing weights between plans and the limits on memory and work are dealt with here.
 */
import type { Fields } from '../checks.ts';
import type { Attributes } from '../plans/attributes.ts';
import type { Graph, GraphValue, Inputs } from '../plans/graph.ts';
import type { Signature } from '../plans/port.ts';
import type { AnyData, DataType, Layout, Model, Quantization, Shape } from '../types.ts';

/** Data in the file. */
export interface Stored {
  readonly dtype: DataType;
  readonly shape: Shape;
  /**
   * Called at most once, while the model is compiled. It may give a view of the file. Only its bytes
   * count, so a Uint8Array serves for data that are not aligned.
   */
  read(): AnyData;
}

/** Tensors are told apart by identity, and not by name. */
export interface ModelTensor {
  readonly name: string;
  /** Cleared once it has been read, so that a model keeps no reference to its file. */
  stored?: Stored;
}

/** What a translation is given. Inputs are named by their position. */
export interface Step {
  readonly graph: Graph;
  readonly algorithm: 'auto' | 'direct';
  has(position: number): boolean;
  /** These throw a RangeError if the input is left out. */
  value(position: number): GraphValue;
  /** A constant. An input that is none steers: this run's value is used, until it changes. */
  constant(position: number): GraphValue;
  /** The data of that constant, which must not be changed. */
  data(position: number): AnyData;
  /** The same as a short list of plain numbers. Large int64 values are rounded. */
  numbers(position: number): number[];
  /** `recurrentLayer` of plans/recurrent.ts, which a reader then need not hold a copy of. */
  recurrent(kind: 'lstm' | 'gru', inputs: Inputs, attributes: Attributes): GraphValue[];
}

/** A node's results, or the nodes that take its place and between them give its outputs. */
export type Translation =
  GraphValue | readonly (GraphValue | undefined)[] | { readonly inline: readonly ModelNode[] };

export interface ModelNode {
  /** For messages, as in "node 3 (Conv)". */
  readonly label: string;
  /** After its own inputs come all else, stored or not, that the nodes which it may inline read. */
  readonly inputs: readonly (ModelTensor | undefined)[];
  readonly outputs: readonly (ModelTensor | undefined)[];
  /** What it needs that lanewise lacks. That is refused only if an output depends on the node. */
  readonly lacks?: readonly string[];
  /**
   * Called for each plan, maybe long after the file has gone, and again if it is cut short to
   * wait for a steering value. A RangeError without a code means that the node is not valid.
   */
  translate(step: Step): Translation;
}

export interface ModelPort {
  readonly tensor: ModelTensor;
  /** An output is cast to this. Undefined if it is known only once there is a plan. */
  readonly dtype: DataType | undefined;
  readonly signature: Signature;
  /** An input that has `scalarShape` here, and no dimensions inside. */
  readonly isScalar?: boolean;
  /** For an input with open sizes: a shape to start at, if the model can take it. */
  readonly start?: Shape;
  readonly quantization?: Quantization;
  readonly lacks?: readonly string[];
}

export interface FileModel {
  /** For messages, as in '.tflite'. */
  readonly format: string;
  /** That of a port of four dimensions whose operators name none. */
  readonly layout: Layout | null;
  /** The shape that a scalar has at a port. Inside, it has no dimensions. */
  readonly scalarShape: Shape;
  readonly inputs: readonly ModelPort[];
  readonly outputs: readonly ModelPort[];
  /** In an order in which they can run. */
  readonly nodes: readonly ModelNode[];
  /** For the option `outputs`. */
  portNamed(name: string): ModelPort | undefined;
}

export const MOST_NODES = 100_000;

/** The readers are bundles of their own, and reach an instance's engine through this member. */
export const COMPILE_MODEL: unique symbol = Symbol.for('lanewise.compileModel');

export interface Reader {
  /** The name of its entry point, for messages. */
  readonly call: string;
  /** Those that only its format has. */
  readonly options: readonly string[];
  read(file: Uint8Array, options: Fields, externalData: ExternalData): FileModel;
}

/** The bytes of other files that hold weights, by the locations that a model names. */
export type ExternalData = ReadonlyMap<string, Uint8Array>;

export interface ModelCompiler {
  [COMPILE_MODEL](reader: Reader, file: unknown, options: unknown): Model<AnyData>;
}

export function compileFile(
  reader: Reader,
  lw: unknown,
  file: unknown,
  options: unknown,
): Model<AnyData> {
  const compile = (lw as Partial<ModelCompiler> | undefined)?.[COMPILE_MODEL];
  if (compile) return compile(reader, file, options);
  throw new TypeError(
    `${reader.call}'s first argument must be the instance that \`await load()\` gives`,
  );
}
