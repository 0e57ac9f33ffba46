// The operators that call subgraphs.
import { floats, graphOf, input, NONE, op, scalar, several, typed } from '../graphs.js';

export const samples = [];

const SHAPE = [3, 4];
const addWith = (name, subgraphs, ...results) =>
  samples.push({ name, graph: { ...graphOf(...results), subgraphs } });

/** Gives the result of an operator with weights of its own, and then its own input. */
export function branch(name) {
  const x = input(...SHAPE);
  return graphOf(op(name, [x, floats(4)], SHAPE, [NONE]), op('RELU', [x], SHAPE));
}

/** Calls subgraph `then` if a further input is above `level`, and otherwise the next one. */
export function choice(level, x, then = 1) {
  const condition = typed('BOOL', op('GREATER', [input(1), scalar(level)], [1]));
  return several(op('IF', [condition, x], [], [then, then + 1]), SHAPE, SHAPE);
}

for (const level of [-9, 9]) {
  addWith(
    `IF that is ${level < 0}`,
    [branch('ADD'), branch('MUL')],
    ...choice(level, input(...SHAPE)),
  );
}

const composite = (x, subgraph) =>
  several(
    op('STABLEHLO_COMPOSITE', [x], [], ['example.block', subgraph, new Uint8Array(), 0, 1]),
    SHAPE,
    SHAPE,
  );
const [once] = composite(input(...SHAPE), 1);
addWith('STABLEHLO_COMPOSITE, used twice', [branch('SUB')], ...composite(once, 1));
addWith(
  'STABLEHLO_COMPOSITE inside IF',
  [graphOf(...composite(input(...SHAPE), 3)), branch('MUL'), branch('SUB')],
  ...choice(-9, input(...SHAPE)),
);
