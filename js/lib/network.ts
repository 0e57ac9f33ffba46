/** The operators that only a builder has, for whole networks. */
import { apply, applyWeights, curveOf } from './apply.ts';
import { checkBoolean, checkChoice, checkInteger, checkNumber, checkOptions } from './checks.ts';
import { wrongType, wrongValue } from './errors.ts';
import { MAX_RANK } from './exports.ts';
import type { Graph } from './graph.ts';
import type { Operator } from './operators.ts';
import { checkShape } from './tensors.ts';
import { checkPair } from './window-options.ts';

const CORNERS = ['half-pixel', 'align', 'asymmetric'];

const checkAxis = (axis: unknown = -1): number =>
  checkInteger('axis', axis, -MAX_RANK, MAX_RANK - 1);

/** `kind` is an lw_map_kind. */
export function arithmetic(
  graph: Graph,
  name: string,
  kind: number,
  a: number,
  b: number,
  given: unknown,
): number {
  return apply(graph, checkOptions(name, given, ['activation']), (exports, plan) =>
    exports.addArithmetic(plan, a, b, kind),
  );
}

export function concat(graph: Graph, inputs: number[], given: unknown): number {
  const options = checkOptions('concat', given, ['axis', 'activation']);
  const axis = checkAxis(options.axis);
  // The numbers travel as the bits of floats, which a copy between like arrays keeps.
  const list = new Float32Array(Int32Array.from(inputs).buffer);
  return apply(graph, options, (exports, plan) =>
    graph.engine.withCopy('values', list, (address) =>
      exports.addConcat(plan, address, inputs.length, axis),
    ),
  );
}

const activate: Operator = (graph, input, activation) => {
  if (activation === undefined) throw wrongType('activation', activation, 'given');
  const curve = curveOf(activation);
  return apply(graph, curve ? {} : { activation }, (exports, plan) =>
    exports.addActivate(plan, input, curve),
  );
};

const softmax: Operator = (graph, input, given) => {
  const options = checkOptions('softmax', given, ['axis', 'beta']);
  const [axis, beta] = [checkAxis(options.axis), checkNumber('beta', options.beta, 1)];
  return graph.add((exports, plan) => exports.addSoftmax(plan, input, axis, beta));
};

const pad: Operator = (graph, input, amounts, given) => {
  const fill = checkNumber('value', checkOptions('pad', given, ['value']).value, 0);
  const rank = graph.typeOf(input).shape.length;
  const wanted = `${rank} pairs of [before, after], one for each dimension`;
  if (!Array.isArray(amounts)) throw wrongType('padding', amounts, wanted);
  if (amounts.length !== rank) throw wrongValue('padding', amounts, wanted);
  const margins = new Array<number>(2 * MAX_RANK).fill(0);
  for (let index = 0; index < rank; index++) {
    const pair: unknown = amounts[index];
    if (!Array.isArray(pair) || pair.length !== 2) throw wrongType('padding', amounts, wanted);
    [margins[index], margins[MAX_RANK + index]] = checkPair('padding', pair, 0);
  }
  graph.engine.setList(margins);
  return graph.add((exports, plan) => exports.addPad(plan, input, fill));
};

const reshape: Operator = (graph, input, given) => {
  const shape = checkShape('shape', given, 1, MAX_RANK, -1);
  graph.engine.setList(shape);
  return graph.add((exports, plan) => exports.addReshape(plan, input, shape.length));
};

const mean: Operator = (graph, input, given) => {
  const options = checkOptions('mean', given, ['keepDims', 'layout']);
  const keepDims = checkBoolean('keepDims', options.keepDims);
  return apply(graph, options, (exports, plan) => exports.addMean(plan, input, keepDims));
};

const dense: Operator = (graph, input, filter, given) => {
  const options = checkOptions('dense', given, ['bias', 'activation', 'filterLayout']);
  return applyWeights(
    graph,
    input,
    filter,
    options,
    (exports, plan, source) => exports.addDense(plan, source),
    2,
    ['io', 'oi'],
  );
};

const convTranspose: Operator = (graph, input, filter, given) => {
  const options = checkOptions('convTranspose', given, [
    'layout',
    'strides',
    'padding',
    'size',
    'bias',
    'activation',
    'filterLayout',
  ]);
  const [height, width] = options.size === undefined ? [0, 0] : checkPair('size', options.size, 1);
  return applyWeights(graph, input, filter, options, (exports, plan, source) =>
    exports.addConvTranspose(plan, source, height, width),
  );
};

const depthToSpace: Operator = (graph, input, given) => {
  const options = checkOptions('depthToSpace', given, ['blockSize', 'layout']);
  const block = checkInteger('blockSize', options.blockSize, 1);
  return apply(graph, options, (exports, plan) => exports.addDepthToSpace(plan, input, block));
};

const resize: Operator = (graph, input, given) => {
  const options = checkOptions('resize', given, ['size', 'mode', 'corners', 'layout']);
  const [height, width] = checkPair('size', options.size, 1);
  const isNearest = checkChoice('mode', options.mode, ['nearest', 'bilinear']) === 1;
  const corners = Math.max(checkChoice('corners', options.corners, CORNERS) - 1, 0);
  return apply(graph, options, (exports, plan) =>
    exports.addResize(plan, input, height, width, isNearest, corners),
  );
};

/** Those that take one value. */
export const NETWORK_OPERATORS = {
  activate,
  softmax,
  pad,
  reshape,
  mean,
  dense,
  convTranspose,
  depthToSpace,
  resize,
};
