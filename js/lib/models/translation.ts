/** Adds a model's nodes to one graph, until they end or one needs a value that only a run can give. */
import { invalidModel } from '../errors.ts';
import type { Attributes } from '../plans/attributes.ts';
import type { Graph, GraphValue, Inputs } from '../plans/graph.ts';
import { recurrentLayer } from '../plans/recurrent.ts';
import { reshape } from '../plans/shapes.ts';
import { Slot } from '../plans/slot.ts';
import { countOf } from '../tensors.ts';
import type { AnyData } from '../types.ts';
import { MOST_NODES, type ModelNode, type ModelTensor, type Step } from './model.ts';
import type { Held } from './weights.ts';

/** The nodes that are left: some of a list, and then those of the list that it was inlined into. */
export interface Work {
  readonly nodes: readonly ModelNode[];
  readonly next: number;
  readonly then?: Work;
}

/** Where a tensor is when a graph begins. */
export type Source = Held | Slot;

/** No operator takes a longer list of numbers, but for the sizes of a split into many parts. */
const LONGEST_LIST = MOST_NODES;

/** Thrown through a translation that asks for the data of a computed tensor. */
class Steers extends Error {
  constructor(readonly tensor: ModelTensor) {
    super();
  }
}

export class Translator implements Step {
  /** The slots that the graph's inputs stand for, in order. */
  readonly inputs: ModelTensor[] = [];
  readonly values = new Map<ModelTensor, GraphValue>();
  #node: ModelNode | undefined;

  constructor(
    readonly graph: Graph,
    readonly algorithm: Step['algorithm'],
    private readonly format: string,
    private readonly sourceOf: (tensor: ModelTensor) => Source | undefined,
    /** How many more nodes it may translate. */
    public nodesLeft: number,
  ) {}

  /** A port may hold a scalar as one element of a vector. */
  addInput(tensor: ModelTensor, slot: Slot, isScalar = false): GraphValue {
    const input = this.graph.input(slot.type.shape, slot.type.dtype);
    const value = isScalar ? reshape(this.graph, input, []) : input;
    this.inputs.push(tensor);
    this.values.set(tensor, value);
    return value;
  }

  valueFor(tensor: ModelTensor): GraphValue {
    let value = this.values.get(tensor);
    if (value) return value;
    const source = this.sourceOf(tensor);
    if (!source) {
      const causes = 'the graph has a cycle, is out of order or lacks data';
      throw invalidModel(
        this.format,
        `tensor '${tensor.name}' is read before it has a value: ${causes}`,
      );
    }
    if (source instanceof Slot) return this.addInput(tensor, source);
    this.values.set(tensor, (value = this.graph.shared(source.blob, source.shape, source.dtype)));
    return value;
  }

  #tensor(position: number): ModelTensor {
    const tensor = this.#node?.inputs[position];
    if (!tensor) throw new RangeError(`input ${position} is missing`);
    return tensor;
  }

  has(position: number): boolean {
    return this.#node?.inputs[position] !== undefined;
  }

  value(position: number): GraphValue {
    return this.valueFor(this.#tensor(position));
  }

  constant(position: number): GraphValue {
    const value = this.value(position);
    if (!value.isConstant) throw new Steers(this.#tensor(position));
    return value;
  }

  data(position: number): AnyData {
    const source = this.sourceOf(this.#tensor(position));
    const kept = source instanceof Slot ? undefined : source?.data;
    return kept ?? this.graph.read(this.constant(position));
  }

  numbers(position: number): number[] {
    const tensor = this.#tensor(position);
    const source = this.sourceOf(tensor);
    const { shape, dtype } = source && !(source instanceof Slot) ? source : this.valueFor(tensor);
    if (countOf(shape) > LONGEST_LIST)
      throw new RangeError(`input ${position} must be a short list`);
    const { graph } = this;
    const data =
      dtype === 'float16'
        ? graph.read(graph.apply('cast', [this.constant(position)], { dtype: 'float32' }))
        : this.data(position);
    const numbers = [];
    for (let index = 0; index < data.length; index++) numbers.push(Number(data[index]));
    return numbers;
  }

  recurrent(kind: 'lstm' | 'gru', inputs: Inputs, attributes: Attributes): GraphValue[] {
    return recurrentLayer(this.graph, kind, inputs, attributes);
  }

  /** Gives the nodes that take its place, if any do. */
  #add(node: ModelNode): readonly ModelNode[] | undefined {
    this.#node = node;
    const made = node.translate(this);
    if ('inline' in made) return made.inline;
    const results = 'id' in made ? [made] : made;
    for (let index = 0; index < node.outputs.length; index++) {
      const [tensor, value] = [node.outputs[index], results[index]];
      if (tensor && index >= results.length) throw new RangeError('it has too many outputs');
      if (!tensor || !value) continue;
      if (this.values.has(tensor) || this.sourceOf(tensor)) {
        throw invalidModel(this.format, `tensor '${tensor.name}' gets its value twice`);
      }
      this.values.set(tensor, value);
    }
    return undefined;
  }

  /** Gives the tensor that steers and the work that is left, or undefined once all is done. */
  translate(
    from: Work,
    refuse: (reason: string) => Error,
  ): { steers: ModelTensor; rest: Work } | undefined {
    for (let work: Work | undefined = from; work;) {
      const { nodes, next, then }: Work = work;
      if (next === nodes.length) {
        work = then;
        continue;
      }
      if (--this.nodesLeft < 0) {
        throw invalidModel(this.format, 'its functions and branches expand into too many nodes');
      }
      const after: Work = { nodes, next: next + 1, then };
      try {
        const inlined = this.#add(nodes[next]);
        work = inlined ? { nodes: inlined, next: 0, then: after } : after;
      } catch (error) {
        if (error instanceof Steers) return { steers: error.tensor, rest: { nodes, next, then } };
        // The error of a reader from another realm would fail instanceof.
        const { name, message, code } = error as Error & { code?: string };
        throw name === 'RangeError' && !code ? refuse(`${nodes[next].label}: ${message}`) : error;
      }
    }
    return undefined;
  }
}
