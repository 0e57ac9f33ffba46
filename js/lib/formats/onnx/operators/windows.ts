/** Convolution and pooling. One along a line is one on an image with a height of 1. */
import { unsupported } from '../../../errors.ts';
import type { Attributes } from '../../../plans/attributes.ts';
import type { GraphValue } from '../../../plans/graph.ts';
import { checkRank, type Call } from '../call.ts';
import type { Node, Operator, Operators } from '../node.ts';
import { invalid, quote } from '../refusals.ts';

type Pair = readonly number[];

const THREE_AXES = 'convolution or pooling in three dimensions';

const PADDINGS = {
  NOTSET: 'explicit',
  VALID: 'valid',
  SAME_UPPER: 'same',
  SAME_LOWER: 'same-lower',
} as const;

/** A list for height and width. `neutral` is its default, and what a line has for its height. */
function pairOf(node: Node, name: string, neutral: number, list = node.ints(name) ?? []): Pair {
  if (list.some((value) => value < neutral)) {
    throw invalid(`the attribute ${quote(name)} of ${node.label} must not be below ${neutral}`);
  }
  if (list.length > 2) node.lack(THREE_AXES);
  return [neutral, neutral, ...list].slice(-2);
}

function readWindow(node: Node) {
  const padding = node.choice('auto_pad', PADDINGS);
  const given = node.ints('pads') ?? [];
  const pads = padding === 'explicit' ? given : [];
  if (pads.length % 2) throw invalid(`${node.label} has an odd number of pads`);
  return {
    layout: 'nchw',
    padding: padding === 'valid' ? 'explicit' : padding,
    before: pairOf(node, 'pads', 0, pads.slice(0, pads.length / 2)),
    after: pairOf(node, 'pads', 0, pads.slice(pads.length / 2)),
    strides: pairOf(node, 'strides', 1),
    dilations: pairOf(node, 'dilations', 1),
  } as const satisfies Attributes;
}

/** Also for filters. */
function asImage(call: Call, x: GraphValue): GraphValue {
  const shape = checkRank('an input', x, 3, Infinity);
  if (shape.length > 4) throw unsupported(THREE_AXES);
  return shape.length === 4 ? x : call.reshape(x, shape.toSpliced(2, 0, 1));
}

function onImage(call: Call, compute: (image: GraphValue) => GraphValue): GraphValue {
  const x = call.value(0);
  const y = compute(asImage(call, x));
  return x.shape.length === 4 ? y : call.reshape(y, y.shape.toSpliced(2, 1));
}

function readConvolution(node: Node) {
  // The filter has the sizes too, but these tell of a third axis before anything is planned.
  pairOf(node, 'kernel_shape', 1);
  const groups = node.int('group', 1);
  if (groups < 1) throw invalid(`${node.label} must have a group of 1 or more`);
  return { ...readWindow(node), groups, filterLayout: 'oihw' } as const;
}

function filterOf(call: Call): GraphValue {
  const filter = call.constant(1);
  checkRank('the filter', filter, call.unwidened(0).shape.length);
  return asImage(call, filter);
}

const conv: Operator = (node) => {
  const attributes = readConvolution(node);
  return (call) => {
    const [filter, bias, { algorithm }] = [filterOf(call), call.optionalConstant(2), call.step];
    return onImage(call, (x) =>
      call.graph.apply('conv', [x, filter, bias], { ...attributes, algorithm }),
    );
  };
};

/** Puts zeros between a filter's taps. */
function dilated(call: Call, filter: GraphValue, [down, across]: Pair): GraphValue {
  if (down === 1 && across === 1) return filter;
  const [inputs, outputs, height, width] = filter.shape;
  const taps = call.reshape(filter, [inputs, outputs, height, 1, width, 1]);
  const spaced = call.apply('pad', [taps], { after: [0, 0, 0, down - 1, 0, across - 1] });
  const plane = call.reshape(spaced, [inputs, outputs, height * down, width * across]);
  const shape = [inputs, outputs, (height - 1) * down + 1, (width - 1) * across + 1];
  return call.apply('slice', [plane], { shape });
}

const convTranspose: Operator = (node) => {
  const { padding, before, after, dilations, ...rest } = readConvolution(node);
  const extra = pairOf(node, 'output_padding', 0);
  const stated = node.ints('output_shape');
  return (call) => {
    const [filter, bias] = [dilated(call, filterOf(call), dilations), call.optionalConstant(2)];
    // Some exporters put the batch and the channels in front.
    const wanted = stated?.length
      ? [1, ...stated.slice(2 - call.unwidened(0).shape.length)].slice(-2)
      : undefined;
    return onImage(call, (x) => {
      const [size, crop] = [[0, 0], [...before]];
      for (const axis of [0, 1]) {
        const [length, stride] = [x.shape[2 + axis], rest.strides[axis]];
        const full = (length - 1) * stride + filter.shape[2 + axis] + extra[axis];
        if (wanted || padding !== 'explicit') {
          size[axis] = wanted ? wanted[axis] : length * stride;
          const half = Math.max(full - size[axis], 0) / 2;
          crop[axis] = padding === 'same' ? Math.floor(half) : Math.ceil(half);
        } else {
          size[axis] = full - before[axis] - after[axis];
        }
        if (size[axis] < 1) throw new RangeError('the padding leaves no output');
      }
      return call.apply('convTranspose', [x, filter, bias], { ...rest, size, before: crop });
    });
  };
};

const pool =
  (name: string): Operator =>
  (node) => {
    node.ignore('storage_order');
    node.lackOutput(1, "MaxPool's indices");
    const sliding = readWindow(node);
    const attributes = {
      ...sliding,
      window: pairOf(
        node,
        'kernel_shape',
        1,
        node.ints('kernel_shape') ?? node.missing('kernel_shape'),
      ),
      ceil: node.flag('ceil_mode') && sliding.padding === 'explicit',
      countPadding: node.flag('count_include_pad'),
    };
    return (call) =>
      onImage(call, (image) => call.inFloats(image, (x) => call.apply(name, [x], attributes)));
  };

const gridSample: Operator = (node) => {
  const attributes = {
    interpolation: node.choice('mode', {
      linear: 'linear',
      bilinear: 'linear',
      nearest: 'nearest',
      cubic: 'cubic',
      bicubic: 'cubic',
    } as const),
    border: node.choice('padding_mode', {
      zeros: 'constant',
      border: 'edge',
      reflection: 'reflect',
    } as const),
    corners: node.flag('align_corners') ? 'align' : 'half-pixel',
    layout: 'nchw',
  } as const;
  return (call) => {
    const [image, grid] = [call.value(0), call.value(1)];
    if (image.shape.length !== 4) throw unsupported('GridSample in other than two dimensions');
    return call.inFloats(image, (x) => call.apply('gridSample', [x, grid], attributes));
  };
};

export const WINDOWS: Operators = {
  Conv: conv,
  ConvTranspose: convTranspose,
  MaxPool: pool('maxpool'),
  AveragePool: pool('avgpool'),
  GridSample: gridSample,
};
