/** One use of an operator, as its translation sees it. Inputs are named by their position. */
import type { Step, Translation } from '../../models/model.ts';
import type { Attributes } from '../../plans/attributes.ts';
import type { Graph, GraphValue, Inputs } from '../../plans/graph.ts';
import { countOf } from '../../tensors.ts';
import { MOST_DIMENSIONS, type FileOperator } from './file.ts';
import { FUSED_ACTIVATIONS, type Options, type OptionsFormat } from './options.ts';

export class Call {
  readonly graph: Graph;
  readonly fields: Options['fields'];
  readonly list: Options['list'];
  readonly activation: Attributes | undefined;

  constructor(
    readonly step: Step,
    options: Options,
    readonly inputCount: number,
  ) {
    this.graph = step.graph;
    this.fields = options.fields;
    this.list = options.list;
    this.activation = FUSED_ACTIVATIONS[options.activation];
  }

  value(position = 0): GraphValue {
    return this.step.value(position);
  }

  values(): GraphValue[] {
    return Array.from({ length: this.inputCount }, (_, position) => this.value(position));
  }

  optionalConstant(position: number): GraphValue | undefined {
    return this.step.has(position) ? this.step.constant(position) : undefined;
  }

  /** A shape, a list of axes or the like. */
  integers(position: number, count?: number): number[] {
    const { dtype, shape } = this.value(position);
    const length = countOf(shape);
    if (!dtype.startsWith('int') || length > 2 * MOST_DIMENSIONS) {
      throw new RangeError(`input ${position} must be a short list of integers`);
    }
    if (length === (count ?? length)) return this.step.numbers(position);
    throw new RangeError(`input ${position} must hold ${String(count)} numbers, not ${length}`);
  }

  /** Adds the node that gives the result, with the operator's fused activation. */
  finish(name: string, inputs: Inputs, attributes?: Attributes): GraphValue {
    return this.graph.apply(name, inputs, { ...this.activation, ...attributes });
  }
}

/** How one kind of operator is added to a graph. */
export interface Operator {
  /** The most inputs that it takes. */
  inputs: number;
  options?: OptionsFormat;
  /** In place of `options`, for a custom operator. */
  readFields?(operator: FileOperator): number[];
  /** A RangeError without a code means that the model is invalid. */
  add(call: Call): Translation;
}

export type Operators = Partial<Record<string, Operator>>;
