/** The operators that an instance and a builder both have. */
import { apply, applyWeights } from './apply.ts';
import { checkBoolean, checkChoice, checkInteger, checkOptions } from './checks.ts';
import type { Graph } from './graph.ts';
import { checkPair, WINDOW_OPTIONS } from './window-options.ts';

export type Operator = (graph: Graph, input: number, first: unknown, second: unknown) => number;

const DWCONV_OPTIONS = [...WINDOW_OPTIONS, 'bias', 'filterLayout'];
const CONV_OPTIONS = [...DWCONV_OPTIONS, 'groups', 'algorithm'];
const ALGORITHMS = ['auto', 'direct', 'winograd'];
const POOL_OPTIONS = [...WINDOW_OPTIONS, 'window', 'ceil'];

const dwconv: Operator = (graph, input, filter, given) =>
  applyWeights(
    graph,
    input,
    filter,
    checkOptions('dwconv', given, DWCONV_OPTIONS),
    (exports, plan, source) => exports.addDwconv(plan, source),
  );

const conv: Operator = (graph, input, filter, given) => {
  const options = checkOptions('conv', given, CONV_OPTIONS);
  const groups = options.groups === undefined ? 1 : checkInteger('groups', options.groups, 1);
  const algorithm = Math.max(checkChoice('algorithm', options.algorithm, ALGORITHMS) - 1, 0);
  return applyWeights(graph, input, filter, options, (exports, plan, source) =>
    exports.addConv(plan, source, groups, algorithm, graph.runsOnce),
  );
};

const pooling =
  (name: 'maxpool' | 'avgpool', known: string[]): Operator =>
  (graph, input, given) => {
    const options = checkOptions(name, given, known);
    const [height, width] = checkPair('window', options.window, 1);
    const ceil = checkBoolean('ceil', options.ceil);
    const countPadding = checkBoolean('countPadding', options.countPadding);
    return apply(
      graph,
      options,
      (exports, plan, source) =>
        exports.addPool(plan, source, name === 'avgpool', height, width, ceil, countPadding),
      input,
    );
  };

export const OPERATORS = {
  dwconv,
  conv,
  maxpool: pooling('maxpool', POOL_OPTIONS),
  avgpool: pooling('avgpool', [...POOL_OPTIONS, 'countPadding']),
};

/** Wraps each operator as a method of an instance or of a builder. */
export const asMethods = <Name extends string, Method>(
  operators: Record<Name, Operator>,
  wrap: (operator: Operator) => Method,
): Record<Name, Method> =>
  Object.fromEntries(
    Object.entries<Operator>(operators).map(([name, operator]) => [name, wrap(operator)]),
  ) as Record<Name, Method>;
