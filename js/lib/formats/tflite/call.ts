/** One use of an operator, as its translation sees it. Inputs are named by their position. */
import { MOST_NODES, type Step } from '../../models/model.ts';
import type { Attributes } from '../../plans/attributes.ts';
import type { Graph, GraphValue, Inputs } from '../../plans/graph.ts';
import { cast } from '../../plans/shapes.ts';
import { countOf } from '../../tensors.ts';
import type { DataType } from '../../types.ts';
import type { FileOperator } from './file.ts';
import { FUSED_ACTIVATIONS, type Options, type OptionsFormat } from './options.ts';

/** All that is kept of an operator once its file has gone. */
export interface Use extends Options {
  readonly inputCount: number;
  /** Those that the file declares for the outputs. */
  readonly dtypes: readonly DataType[];
}

export class Call {
  readonly graph: Graph;
  readonly fields: Options['fields'];

  constructor(
    readonly step: Step,
    readonly use: Use,
  ) {
    this.graph = step.graph;
    this.fields = use.fields;
  }

  value(position = 0): GraphValue {
    return this.step.value(position);
  }

  values(): GraphValue[] {
    return Array.from({ length: this.use.inputCount }, (_, position) => this.value(position));
  }

  optional(position: number): GraphValue | undefined {
    return this.step.has(position) ? this.value(position) : undefined;
  }

  /** A shape, a list of axes or the like. */
  integers(position: number, count?: number): number[] {
    const { dtype, shape } = this.value(position);
    if (dtype.startsWith('int') && countOf(shape) <= MOST_NODES) {
      return this.numbers(position, count);
    }
    throw new RangeError(`input ${position} must be a short list of integers`);
  }

  integer(position: number): number {
    return this.integers(position, 1)[0];
  }

  numbers(position: number, count?: number): number[] {
    const length = countOf(this.value(position).shape);
    if (length === (count ?? length)) return this.step.numbers(position);
    throw new RangeError(`input ${position} must hold ${String(count)} numbers, not ${length}`);
  }

  /** Adds a node that has no attributes. A number takes the type of the last value. */
  compute(name: string, ...operands: (GraphValue | number)[]): GraphValue {
    const { dtype } = operands.findLast((each) => typeof each === 'object') as GraphValue;
    const inputs = operands.map((each) =>
      typeof each === 'object' ? each : this.graph.scalar(each, dtype),
    );
    return this.graph.apply(name, inputs);
  }

  /** Adds the node that gives the result, with the operator's fused activation. */
  finish(name: string, inputs: Inputs, attributes?: Attributes): GraphValue {
    const activation = FUSED_ACTIVATIONS[this.use.activation];
    return this.graph.apply(name, inputs, { ...activation, ...attributes });
  }

  /** For operators whose results, such as indices, have whichever type the file says. */
  asOutput(value: GraphValue, position = 0): GraphValue {
    return cast(this.graph, value, this.use.dtypes[position] ?? value.dtype);
  }
}

/** A RangeError without a code means that the model is invalid. */
export type Translator = (call: Call) => GraphValue | GraphValue[];

/** How one kind of operator is added to a graph. */
export interface Operator {
  /** The most inputs that it takes. */
  inputs: number;
  /** The most outputs that it gives, if more than one. */
  outputs?: number;
  options?: OptionsFormat;
  /** In place of `options`, for a custom operator. */
  readFields?(bytes: Uint8Array): number[];
  /** Words to follow "with", if this use of the operator needs what lanewise lacks. */
  lacks?(options: Options, inputs: FileOperator['inputs']): string | false;
  /** Whether its variable inputs are left out, which stands for a state of zeros. */
  resetsState?: boolean;
  add: Translator;
  /** If the result's size depends on the data: makes it from the list and count that `add` gave. */
  trim?: Translator;
}

export type Operators = Partial<Record<string, Operator>>;

/** A table's entry for an operator with one output. */
export const operator = (inputs: number, add: Translator, options?: OptionsFormat): Operator => ({
  inputs,
  add,
  options,
});
