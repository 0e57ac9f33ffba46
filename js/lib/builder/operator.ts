/** The form that the builder's methods share. */
import type { Graph, GraphValue } from '../plans/graph.ts';

/** One whose first argument is a value, and whose others are no values. */
export type Operator = (graph: Graph, input: GraphValue, ...rest: unknown[]) => GraphValue;

/** Turns what a caller passes into values. */
export interface Operands {
  readonly graph: Graph;
  /** One that this builder made. */
  value(name: string, given: unknown): GraphValue;
  /** The same, or a tensor or number as a constant. A number takes the dtype of `like`. */
  operand(name: string, given: unknown, like?: unknown): GraphValue;
}

/** Any method. */
export type Method = (take: Operands, ...given: unknown[]) => GraphValue | GraphValue[];

/** Wraps each of a table's entries. */
export const asMethods = <Name extends string, Entry, Wrapped>(
  table: Record<Name, Entry>,
  wrap: (entry: Entry) => Wrapped,
): Record<Name, Wrapped> =>
  Object.fromEntries(
    Object.entries<Entry>(table).map(([name, entry]) => [name, wrap(entry)]),
  ) as Record<Name, Wrapped>;

/** A table with an entry for each name. */
export const forEach = <Name extends string, Entry>(
  names: readonly Name[],
  make: (name: Name) => Entry,
): Record<Name, Entry> =>
  Object.fromEntries(names.map((name) => [name, make(name)])) as Record<Name, Entry>;

export const methodOf =
  (operator: Operator): Method =>
  (take, input, ...rest) =>
    operator(take.graph, take.value('input', input), ...rest);
