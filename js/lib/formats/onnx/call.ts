/** What an operator's translation works with: the node's inputs, and short ways to add nodes. */
import { unsupported } from '../../errors.ts';
import type { Step } from '../../models/model.ts';
import type { Attributes } from '../../plans/attributes.ts';
import type { Graph, GraphValue } from '../../plans/graph.ts';
import { cast, reshape, transpose } from '../../plans/shapes.ts';
import { formatShape } from '../../tensors.ts';
import type { DataType } from '../../types.ts';
import { Budget } from './refusals.ts';

/** The most numbers that one plan may have JavaScript read or work out, as for resizing. */
const MOST_NUMBERS = 2 ** 24;

const budgets = new WeakMap<Graph, Budget>();

export class Call {
  readonly graph: Graph;

  constructor(
    readonly step: Step,
    private readonly count: number,
  ) {
    this.graph = step.graph;
  }

  has(position: number): boolean {
    return this.step.has(position);
  }

  unwidened(position: number): GraphValue {
    return this.step.value(position);
  }

  /** Halves stay halves only until an operator computes on them. */
  #widened(value: GraphValue): GraphValue {
    return value.dtype === 'float16' ? this.cast(value, 'float32') : value;
  }

  value(position: number): GraphValue {
    return this.#widened(this.step.value(position));
  }

  optional(position: number): GraphValue | undefined {
    return this.has(position) ? this.value(position) : undefined;
  }

  /** Every input, of which there is at least one. */
  values(): GraphValue[] {
    const values = [this.value(0)];
    while (values.length < this.count) values.push(this.value(values.length));
    return values;
  }

  /** An input that is no constant steers. */
  constant(position: number): GraphValue {
    return this.#widened(this.step.constant(position));
  }

  optionalConstant(position: number): GraphValue | undefined {
    return this.has(position) ? this.constant(position) : undefined;
  }

  spend(numbers: number): void {
    let budget = budgets.get(this.graph);
    if (!budget) {
      budget = new Budget(
        MOST_NUMBERS,
        'numbers in shapes and in the tables for resizing',
        unsupported,
      );
      budgets.set(this.graph, budget);
    }
    budget.spend(numbers);
  }

  numbers(position: number): number[] {
    const numbers = this.step.numbers(position);
    this.spend(numbers.length);
    return numbers;
  }

  /** An input of one element. Without a default it is required. */
  number(position: number, absent?: number): number {
    if (absent !== undefined && !this.has(position)) return absent;
    return checkCount(`input ${position}`, this.numbers(position), 1)[0];
  }

  /** Adds an operator. A number is a scalar of the dtype that the last value among the inputs has. */
  apply(
    name: string,
    inputs: readonly (GraphValue | number | undefined)[],
    attributes?: Attributes,
  ): GraphValue {
    let dtype: DataType = 'float32';
    for (const input of inputs) if (typeof input === 'object') dtype = input.dtype;
    const values = inputs.map((input) =>
      typeof input === 'number' ? this.graph.scalar(input, dtype) : input,
    );
    return this.graph.apply(name, values, attributes);
  }

  /** The same, for an operator without attributes. */
  map(name: string, ...inputs: (GraphValue | number)[]): GraphValue {
    return this.apply(name, inputs);
  }

  /** Multiplies by a float, unless that changes nothing. */
  scale(x: GraphValue, factor: number): GraphValue {
    return factor === 1 ? x : this.inFloats(x, (floats) => this.map('mul', floats, factor));
  }

  /** For what ONNX also defines on integers, and lanewise only on floats. */
  inFloats(x: GraphValue, compute: (floats: GraphValue) => GraphValue): GraphValue {
    return this.cast(compute(this.cast(x, 'float32')), x.dtype);
  }

  cast(x: GraphValue, dtype: DataType): GraphValue {
    return cast(this.graph, x, dtype);
  }

  reshape(x: GraphValue, shape: readonly number[]): GraphValue {
    return reshape(this.graph, x, shape);
  }

  transpose(x: GraphValue, axes: readonly number[]): GraphValue {
    return transpose(this.graph, x, axes);
  }

  slice(x: GraphValue, axis: number, start: number, size: number): GraphValue {
    return this.graph.sliceAlong(x, axis, start, size);
  }
}

/** Gives the value's shape. */
export function checkRank(name: string, { shape }: GraphValue, least: number, most = least) {
  if (shape.length >= least && shape.length <= most) return shape;
  throw new RangeError(`${name} has the wrong rank, with shape ${formatShape(shape)}`);
}

export function checkCount<Item>(name: string, list: readonly Item[] | undefined, count: number) {
  if (list?.length === count) return list;
  throw new RangeError(`${name} must have a length of ${count}, not ${list?.length ?? 0}`);
}
