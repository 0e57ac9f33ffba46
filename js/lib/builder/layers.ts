/** The builder's sampling, norms over channels and recurrent layers. */
import { checkBoolean, checkInteger, checkName, checkNumber, checkOptions } from '../checks.ts';
import { wrongValue } from '../errors.ts';
import type { Graph, GraphValue } from '../plans/graph.ts';
import { recurrentLayer } from '../plans/recurrent.ts';
import { axisOf, cast, reshape } from '../plans/shapes.ts';
import { countOf, formatShape, LAYOUTS } from '../tensors.ts';
import type { Layout } from '../types.ts';
import { methodOf, type Method, type Operands } from './operator.ts';
import { checkAxis } from './options.ts';

const optional = (take: Operands, name: string, given: unknown): GraphValue | undefined =>
  given === undefined ? undefined : take.operand(name, given);

const layoutNeeded = ({ shape }: GraphValue): RangeError =>
  new RangeError(
    `the input ${formatShape(shape)} could be in either layout; give the option layout: 'nchw' or layout: 'nhwc'`,
  );

/** As for the other operators on images: the one named, else the value's own, else NHWC. */
function layoutFor(graph: Graph, x: GraphValue, given: unknown): Layout {
  const [named, found] = [checkName('layout', given, LAYOUTS), graph.layoutOf(x)];
  const own = LAYOUTS.find((layout) => layout === found);
  if (!named && found === 'unknown') throw layoutNeeded(x);
  if (named && own && named !== own) throw wrongValue('layout', given, `the input's own, '${own}'`);
  // A graph learns layouts from its operators on images. Nothing reads this one, so it never runs.
  const isImage = x.shape.length === 4 && countOf(x.shape) > 0 && x.dtype.startsWith('float');
  if (isImage && !own) graph.apply('mean', [x], { layout: named });
  return named ?? own ?? 'nhwc';
}

function channelAxis(graph: Graph, x: GraphValue, layout: unknown): number {
  const rank = x.shape.length;
  // Sequences and volumes have no usual layout.
  if (layout === undefined && rank > 2 && rank !== 4 && graph.layoutOf(x) === 'default')
    throw layoutNeeded(x);
  return axisOf(layoutFor(graph, x, layout) === 'nchw' ? 1 : -1, rank);
}

/** Shapes a vector to broadcast along one axis of `x`. */
function alongAxis(take: Operands, x: GraphValue, axis: number, name: string, given: unknown) {
  const vector = cast(take.graph, take.operand(name, given), 'float32');
  const count = countOf(vector.shape);
  if (count !== 1 && count !== x.shape[axis]) {
    throw new RangeError(
      `${name} has ${count} values, but the input has ${x.shape[axis]} channels`,
    );
  }
  return reshape(take.graph, vector, [count, ...x.shape.slice(axis + 1).fill(1)]);
}

/** A value in float32, for results that are then rounded to halves only once. */
function floatsOf(graph: Graph, x: GraphValue): GraphValue {
  checkName("the input's dtype", x.dtype, ['float32', 'float16']);
  return cast(graph, x, 'float32');
}

const batchNorm: Method = (take, input, mean, variance, given) => {
  const { graph } = take;
  const x = take.value('input', input);
  const options = checkOptions('batchNorm', given, ['scale', 'bias', 'epsilon', 'layout']);
  const { scale = 1, bias = 0 } = options;
  const axis = channelAxis(graph, x, options.layout);
  const [means, variances, scales, biases] = Object.entries({ mean, variance, scale, bias }).map(
    ([name, vector]) => alongAxis(take, x, axis, name, vector),
  );
  const apply = (name: string, ...inputs: GraphValue[]): GraphValue => graph.apply(name, inputs);
  const epsilon = graph.scalar(checkNumber('epsilon', options.epsilon, 1e-5));
  const factors = apply('div', scales, apply('sqrt', apply('add', variances, epsilon)));
  const shifts = apply('sub', biases, apply('mul', means, factors));
  return cast(graph, apply('add', apply('mul', floatsOf(graph, x), factors), shifts), x.dtype);
};

const instanceNorm: Method = (take, input, given) => {
  const { graph } = take;
  const x = take.value('input', input);
  const options = checkOptions('instanceNorm', given, ['scale', 'bias', 'epsilon', 'layout']);
  if (x.shape.length < 3) throw wrongValue("the input's shape", x.shape, 'of 3 sizes or more');
  const axis = channelAxis(graph, x, options.layout);
  const vectors = ['scale', 'bias'].map((name) =>
    options[name] === undefined ? undefined : alongAxis(take, x, axis, name, options[name]),
  );
  const normalised = graph.apply('layerNorm', [floatsOf(graph, x), ...vectors], {
    axis: axis === 1 ? 2 : 1,
    count: x.shape.length - 2,
    alpha: checkNumber('epsilon', options.epsilon, 1e-5),
  });
  return cast(graph, normalised, x.dtype);
};

const localResponseNorm = methodOf((graph, input, given) => {
  const known = ['size', 'alpha', 'beta', 'bias', 'layout'];
  const options = checkOptions('localResponseNorm', given, known);
  const size = checkInteger('size', options.size, 1);
  const bias = graph.scalar(checkNumber('bias', options.bias, 1));
  return graph.apply('localResponseNorm', [input, bias], {
    axis: channelAxis(graph, input, options.layout),
    before: [(size - 1) >> 1],
    after: [size >> 1],
    alpha: checkNumber('alpha', options.alpha, 1e-4) / size,
    beta: checkNumber('beta', options.beta, 0.75),
  });
});

const resample: Method = (take, input, indices, weights, given) => {
  const taps = [take.operand('indices', indices), take.operand('weights', weights)];
  const axis = checkAxis(checkOptions('resample', given, ['axis']).axis);
  return take.graph.apply('resample', [take.value('input', input), ...taps], { axis });
};

const gridSample: Method = (take, input, grid, given) => {
  const x = take.operand('input', input);
  const options = checkOptions('gridSample', given, ['mode', 'border', 'corners', 'layout']);
  const mode = checkName('mode', options.mode, ['bilinear', 'nearest', 'bicubic']);
  const border = checkName('border', options.border, ['zero', 'edge', 'reflect']);
  return take.graph.apply('gridSample', [x, take.operand('grid', grid)], {
    interpolation: mode === 'bicubic' ? 'cubic' : mode === 'nearest' ? mode : 'linear',
    border: border === 'zero' ? 'constant' : border,
    corners: checkName('corners', options.corners, ['half-pixel', 'align']),
    layout: layoutFor(take.graph, x, options.layout),
  });
};

/** In the order of ONNX's inputs. */
const STATES = {
  gru: ['lengths', 'initialHiddenState'],
  lstm: ['lengths', 'initialHiddenState', 'initialCellState', 'peepholeWeight'],
};

const recurrent =
  (kind: 'lstm' | 'gru', flag: string): Method =>
  (take, input, weight, recurrentWeight, given) => {
    const known = ['bias', 'recurrentBias', ...STATES[kind], 'reversed', 'clip', flag];
    const options = checkOptions(kind, given, known);
    const { graph } = take;
    const x = take.value('input', input);
    const weights = [
      take.operand('weight', weight),
      take.operand('recurrentWeight', recurrentWeight),
    ];
    const [bias, second] = ['bias', 'recurrentBias'].map((key) =>
      optional(take, key, options[key]),
    );
    const holdsBoth = !second && bias?.shape[1] === 2 * weights[1].shape[1];
    const like = bias ?? second;
    const zeros = like && graph.apply('expand', [graph.scalar(0)], { shape: like.shape });
    const biases =
      holdsBoth || !like
        ? bias
        : graph.apply('concat', [bias ?? zeros, second ?? zeros], { axis: 1 });
    const states = STATES[kind].map((key) => optional(take, key, options[key]));
    const { resetAfter = true } = options;
    return recurrentLayer(graph, kind, [x, ...weights, biases, ...states], {
      reverses: checkBoolean('reversed', options.reversed),
      alpha: checkNumber('clip', options.clip, 0),
      couplesGates: checkBoolean('coupleGates', options.coupleGates),
      resetsAfter: checkBoolean('resetAfter', resetAfter),
    });
  };

export const LAYER_METHODS = {
  batchNorm,
  instanceNorm,
  localResponseNorm,
  resample,
  gridSample,
  lstm: recurrent('lstm', 'coupleGates'),
  gru: recurrent('gru', 'resetAfter'),
};
