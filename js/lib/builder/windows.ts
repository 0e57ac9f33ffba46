/** The operators on images, and dense layers, which take weights in the same way. */
import { checkData, dataTypeOf } from '../arrays.ts';
import { checkBoolean, checkInteger, checkName, checkOptions, type Fields } from '../checks.ts';
import type { Attributes } from '../plans/attributes.ts';
import type { Graph, GraphValue } from '../plans/graph.ts';
import { checkFloats, checkLength } from '../tensors.ts';
import type { Operator } from './operator.ts';
import { checkActivation, checkPair, checkWindow, optionalPair } from './options.ts';
import { WINDOW_OPTIONS } from './options.ts';

const FILTER_LAYOUTS = ['hwio', 'oihw', 'ohwi'] as const;
const ALGORITHMS = ['auto', 'direct', 'winograd'] as const;
const CORNERS = ['half-pixel', 'align', 'asymmetric'] as const;

const DWCONV_OPTIONS = [...WINDOW_OPTIONS, 'bias', 'filterLayout'];
const CONV_OPTIONS = [...DWCONV_OPTIONS, 'groups', 'algorithm'];
const TRANSPOSE_OPTIONS = [
  ...DWCONV_OPTIONS.filter((name) => name !== 'dilations'),
  'size',
  'groups',
];
const POOL_OPTIONS = [...WINDOW_OPTIONS, 'window', 'ceil'];

/** The filter and bias as constants. */
function weightsOf(graph: Graph, filter: unknown, rank: number, given: unknown): GraphValue[] {
  const { data, shape, dtype } = checkFloats('filter', filter, rank);
  const bias = given === undefined ? undefined : checkData('bias', given, 'floats');
  checkLength('filter.data', data.length, shape);
  const weights = [graph.constant(data, shape, dtype, { name: 'filter' })];
  if (bias) weights.push(graph.constant(bias, [bias.length], dataTypeOf(bias), { name: 'bias' }));
  return weights;
}

function checkConvolution(options: Fields): Attributes {
  const attributes = checkWindow(options);
  attributes.filterLayout = checkName('filterLayout', options.filterLayout, FILTER_LAYOUTS);
  if (options.groups !== undefined) attributes.groups = checkInteger('groups', options.groups, 1);
  return attributes;
}

const convolution =
  (name: string, known: string[]): Operator =>
  (graph, input, filter, given) => {
    const options = checkOptions(name, given, known);
    const attributes = checkConvolution(options);
    attributes.algorithm = checkName('algorithm', options.algorithm, ALGORITHMS);
    attributes.size = optionalPair('size', options.size);
    attributes.runsOnce = graph.runsOnce;
    return graph.apply(name, [input, ...weightsOf(graph, filter, 4, options.bias)], attributes);
  };

const pooling =
  (name: string, known: string[]): Operator =>
  (graph, input, given) => {
    const options = checkOptions(name, given, known);
    const window = checkPair('window', options.window, 1);
    const attributes = checkWindow(options);
    attributes.window = window;
    attributes.ceil = checkBoolean('ceil', options.ceil);
    attributes.countPadding = checkBoolean('countPadding', options.countPadding);
    return graph.apply(name, [input], attributes);
  };

/** The operators that an instance and a builder both have. */
export const WINDOW_OPERATORS = {
  dwconv: convolution('dwconv', DWCONV_OPTIONS),
  conv: convolution('conv', CONV_OPTIONS),
  maxpool: pooling('maxpool', POOL_OPTIONS),
  avgpool: pooling('avgpool', [...POOL_OPTIONS, 'countPadding']),
};

const dense: Operator = (graph, input, filter, given) => {
  const options = checkOptions('dense', given, ['bias', 'activation', 'filterLayout']);
  const order = checkName('filterLayout', options.filterLayout, ['io', 'oi']);
  const attributes = checkActivation(options.activation);
  if (order) attributes.filterLayout = order === 'io' ? 'hwio' : 'ohwi';
  return graph.apply('dense', [input, ...weightsOf(graph, filter, 2, options.bias)], attributes);
};

const mean: Operator = (graph, input, given) => {
  const options = checkOptions('mean', given, ['keepDims', 'layout']);
  const keepsDimensions = checkBoolean('keepDims', options.keepDims);
  return graph.apply('mean', [input], { ...checkWindow(options), keepsDimensions });
};

const blocks =
  (name: string): Operator =>
  (graph, input, given) => {
    const options = checkOptions(name, given, ['blockSize', 'layout']);
    const count = checkInteger('blockSize', options.blockSize, 1);
    return graph.apply(name, [input], { ...checkWindow(options), count });
  };

const resize: Operator = (graph, input, given) => {
  const options = checkOptions('resize', given, ['size', 'mode', 'corners', 'layout']);
  return graph.apply('resize', [input], {
    size: checkPair('size', options.size, 1),
    nearest: checkName('mode', options.mode, ['nearest', 'bilinear']) === 'nearest',
    corners: checkName('corners', options.corners, CORNERS),
    ...checkWindow(options),
  });
};

/** Those that only a builder has. */
export const IMAGE_OPERATORS = {
  convTranspose: convolution('convTranspose', TRANSPOSE_OPTIONS),
  dense,
  mean,
  depthToSpace: blocks('depthToSpace'),
  spaceToDepth: blocks('spaceToDepth'),
  resize,
};
