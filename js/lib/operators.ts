/** Each operator checks its arguments' types and adds itself to a graph. */
import { checkBoolean, checkChoice, checkFields } from './checks.ts';
import type { Graph } from './graph.ts';
import { checkData, checkTensor } from './tensors.ts';
import { checkPair, checkWindow, WINDOW_OPTIONS } from './window-options.ts';

export type Operator = (graph: Graph, input: number, first: unknown, second: unknown) => number;

const FILTER_LAYOUTS = ['hwio', 'oihw', 'ohwi'];
const DWCONV_OPTIONS = [...WINDOW_OPTIONS, 'bias', 'filterLayout'];
const POOL_OPTIONS = [...WINDOW_OPTIONS, 'window', 'ceil'];

const dwconv: Operator = (graph, input, filterArgument, optionsArgument) => {
  const filter = checkTensor('filter', filterArgument);
  const options = checkFields('the options of dwconv', optionsArgument, DWCONV_OPTIONS);
  const window = checkWindow(options);
  const order = checkChoice('filterLayout', options.filterLayout, FILTER_LAYOUTS);
  const bias = options.bias === undefined ? undefined : checkData('bias', options.bias);

  return graph.add((exports, plan) => {
    const filterAddress = graph.engine.copyIn('filter', filter.data);
    let biasAddress = 0;
    try {
      if (bias) biasAddress = graph.engine.copyIn('bias', bias);
      exports.setWindow(...window);
      exports.setWeights(filterAddress, ...filter.shape, order, biasAddress, bias?.length ?? 0);
      return exports.addDwconv(plan, input);
    } finally {
      exports.release(biasAddress);
      exports.release(filterAddress);
    }
  });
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
