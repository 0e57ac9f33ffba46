/** What every operator does to add itself to a graph. */
import { checkData, dataTypeCode } from './arrays.ts';
import { checkChoice, type Fields } from './checks.ts';
import type { Addition, Graph } from './graph.ts';
import { checkLength, checkTensor } from './tensors.ts';
import { checkWindow, CURVES } from './window-options.ts';

const FILTER_LAYOUTS = ['hwio', 'oihw', 'ohwi'];

/** The activations that are no clamp are operators of their own, which the plan then fuses. */
export const curveOf = (options: Fields): number =>
  CURVES.indexOf(options.activation as string) + 1;

/** Adds an operator while C holds its window options, layout and clamp. */
export function apply(graph: Graph, options: Fields, add: Addition): number {
  const window = checkWindow(options);
  const curve = curveOf(options);
  const result = graph.add((exports, plan) => {
    exports.setWindow(...window);
    return add(exports, plan);
  });
  return curve ? graph.add((exports, plan) => exports.addActivate(plan, result, curve)) : result;
}

/** The same while C also holds a copy of the weights. */
export function applyWeights(
  graph: Graph,
  filter: unknown,
  options: Fields,
  add: Addition,
  rank = 4,
  orders = FILTER_LAYOUTS,
): number {
  const { data, shape } = checkTensor('filter', filter, rank, rank);
  const order = checkChoice('filterLayout', options.filterLayout, orders);
  const bias = options.bias === undefined ? undefined : checkData('bias', options.bias);
  const { engine } = graph;
  return apply(graph, options, (exports, plan) =>
    engine.withCopy('filter', data, (filterAddress) =>
      engine.withCopy('bias', bias, (biasAddress) => {
        checkLength('filter.data', data.length, shape);
        engine.setList(shape);
        exports.setWeights(
          filterAddress,
          dataTypeCode(data),
          order,
          biasAddress,
          dataTypeCode(bias ?? data),
          bias?.length ?? 0,
        );
        return add(exports, plan);
      }),
    ),
  );
}
