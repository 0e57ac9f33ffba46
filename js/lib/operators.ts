/** Each operator checks its arguments' types and adds itself to a graph. */
import { checkData, dataTypeCode } from './arrays.ts';
import { checkBoolean, checkChoice, checkFields, checkInteger, type Fields } from './checks.ts';
import type { Exports, Outcome } from './exports.ts';
import type { Graph } from './graph.ts';
import { checkTensor } from './tensors.ts';
import { checkPair, checkWindow, WINDOW_OPTIONS } from './window-options.ts';

export type Operator = (graph: Graph, input: number, first: unknown, second: unknown) => number;

const FILTER_LAYOUTS = ['hwio', 'oihw', 'ohwi'];
const DWCONV_OPTIONS = [...WINDOW_OPTIONS, 'bias', 'filterLayout'];
const CONV_OPTIONS = [...DWCONV_OPTIONS, 'groups', 'algorithm'];
const ALGORITHMS = ['auto', 'direct', 'winograd'];
const POOL_OPTIONS = [...WINDOW_OPTIONS, 'window', 'ceil'];

/** Runs `add` while C holds the window options and a copy of the weights. */
function addWithWeights(
  graph: Graph,
  filterArgument: unknown,
  options: Fields,
  add: (exports: Exports, plan: number) => Outcome,
): number {
  const { data, shape } = checkTensor('filter', filterArgument);
  const window = checkWindow(options);
  const order = checkChoice('filterLayout', options.filterLayout, FILTER_LAYOUTS);
  const bias = options.bias === undefined ? undefined : checkData('bias', options.bias);

  return graph.add((exports, plan) => {
    const filterAddress = graph.engine.copyIn('filter', data);
    let biasAddress = 0;
    try {
      if (bias) biasAddress = graph.engine.copyIn('bias', bias);
      exports.setWindow(...window);
      exports.setWeights(
        filterAddress,
        dataTypeCode(data),
        ...shape,
        order,
        biasAddress,
        dataTypeCode(bias ?? data),
        bias?.length ?? 0,
      );
      return add(exports, plan);
    } finally {
      exports.release(biasAddress);
      exports.release(filterAddress);
    }
  });
}

const dwconv: Operator = (graph, input, filter, optionsArgument) => {
  const options = checkFields('the options of dwconv', optionsArgument, DWCONV_OPTIONS);
  return addWithWeights(graph, filter, options, (exports, plan) => exports.addDwconv(plan, input));
};

const conv: Operator = (graph, input, filter, optionsArgument) => {
  const options = checkFields('the options of conv', optionsArgument, CONV_OPTIONS);
  const groups = options.groups === undefined ? 1 : checkInteger('groups', options.groups, 1);
  const algorithm = Math.max(checkChoice('algorithm', options.algorithm, ALGORITHMS) - 1, 0);
  return addWithWeights(graph, filter, options, (exports, plan) =>
    exports.addConv(plan, input, groups, algorithm, graph.runsOnce),
  );
};

const pooling =
  (name: 'maxpool' | 'avgpool', known: string[]): Operator =>
  (graph, input, optionsArgument) => {
    const options = checkFields(`the options of ${name}`, optionsArgument, known);
    const size = checkPair('window', options.window, 1);
    const ceil = checkBoolean('ceil', options.ceil);
    const countPadding = checkBoolean('countPadding', options.countPadding);
    const window = checkWindow(options);
    return graph.add((exports, plan) => {
      exports.setWindow(...window);
      return exports.addPool(plan, input, name === 'avgpool', ...size, ceil, countPadding);
    });
  };

const OPERATORS = {
  dwconv,
  conv,
  maxpool: pooling('maxpool', POOL_OPTIONS),
  avgpool: pooling('avgpool', [...POOL_OPTIONS, 'countPadding']),
};

/** Gives every operator, wrapped as a method of an instance or of a builder. */
export const eachOperator = <Method>(
  wrap: (operator: Operator) => Method,
): Record<keyof typeof OPERATORS, Method> =>
  Object.fromEntries(
    Object.entries(OPERATORS).map(([name, operator]) => [name, wrap(operator)]),
  ) as Record<keyof typeof OPERATORS, Method>;
