/** What every operator does to add itself to a graph. */
import { checkData, dataTypeCode } from './arrays.ts';
import { checkChoice, type Fields } from './checks.ts';
import type { Exports, Outcome } from './exports.ts';
import type { Graph } from './graph.ts';
import { checkLength, checkTensor } from './tensors.ts';
import { checkWindow, CURVES } from './window-options.ts';

const FILTER_LAYOUTS = ['hwio', 'oihw', 'ohwi'];

type Application = (exports: Exports, plan: number, input: number) => Outcome;

/** The activations that are no clamp are operators of their own, which the plan then fuses. */
export const curveOf = (activation: unknown): number => CURVES.indexOf(activation as string) + 1;

/**
 * Adds an operator while C holds its window options, layout and clamp. One that takes halves as they
 * are is given its `input` from here: as floats before a curve, so that results are rounded once.
 */
export function apply(graph: Graph, options: Fields, add: Application, input = -1): number {
  const window = checkWindow(options);
  const curve = curveOf(options.activation);
  const widens = curve > 0 && input >= 0;
  const source = widens ? graph.add((exports, plan) => exports.addWiden(plan, input)) : input;
  const result = graph.add((exports, plan) => {
    exports.setWindow(...window);
    return add(exports, plan, source);
  });
  if (!curve) return result;
  return graph.add((exports, plan) =>
    exports.addCurve(plan, result, curve, widens ? input : result),
  );
}

/** The same while C also holds a copy of the weights. */
export function applyWeights(
  graph: Graph,
  input: number,
  filter: unknown,
  options: Fields,
  add: Application,
  rank = 4,
  orders = FILTER_LAYOUTS,
): number {
  const { data, shape } = checkTensor('filter', filter, rank, rank);
  const order = checkChoice('filterLayout', options.filterLayout, orders);
  const bias = options.bias === undefined ? undefined : checkData('bias', options.bias);
  const { engine } = graph;
  const addWithWeights: Application = (exports, plan, source) =>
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
        return add(exports, plan, source);
      }),
    );
  return apply(graph, options, addWithWeights, input);
}
