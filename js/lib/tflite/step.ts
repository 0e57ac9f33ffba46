/** One operator of the file, as its translation sees it. Inputs are named by their position. */
import type { Activation, Builder, Value } from '../types.ts';
import { integersOf, weightsOf, type Weights } from './constants.ts';
import type { FileOperator, FileTensor } from './model.ts';
import { unsupported } from './refusals.ts';
import type { Scope } from './scope.ts';
import type { Table } from './table.ts';

export class Step {
  readonly g: Builder;
  readonly options: Table;

  constructor(
    readonly scope: Scope,
    readonly operator: FileOperator,
    readonly activation: Activation | undefined,
  ) {
    this.g = scope.builder;
    this.options = operator.options;
  }

  has(position: number): boolean {
    return this.operator.inputs[position] !== undefined;
  }

  tensor(position: number): FileTensor {
    const tensor = this.operator.inputs[position];
    if (!tensor) throw new RangeError(`input ${position} is missing`);
    return tensor;
  }

  value(position = 0): Value {
    return this.scope.value(this.tensor(position));
  }

  constant(position: number): FileTensor {
    const source = this.scope.constant(this.tensor(position));
    if (!source)
      throw unsupported(`${this.operator.name} whose input ${position} is not a constant`);
    return source;
  }

  weights(position: number): Weights {
    return weightsOf(this.constant(position), this.scope.budget);
  }

  bias(position: number): Weights['data'] | undefined {
    return this.has(position) ? this.weights(position).data : undefined;
  }

  integers(position: number, count?: number): number[] {
    const integers = integersOf(this.constant(position));
    if (integers.length === (count ?? integers.length)) return integers;
    throw new RangeError(
      `input ${position} must hold ${String(count)} numbers, not ${integers.length}`,
    );
  }
}

/** How one kind of operator is added to a plan. */
export interface Translation {
  /** The most inputs that it takes. */
  inputs: number;
  /** The number of its options table in the schema's BuiltinOptions, if it reads one. */
  optionsType?: number;
  /** The slot of its fused activation in that table. */
  activationSlot?: number;
  /** Gives the output. A RangeError without a code means that the model is invalid. */
  add(step: Step): Value | FileTensor;
}

export type Translations = Partial<Record<string, Translation>>;
