/** Resize and Upsample. */
import type { GraphValue } from '../../../plans/graph.ts';
import { axisOf } from '../../../plans/shapes.ts';
import { checkCount, type Call } from '../call.ts';
import type { Node, Operator } from '../node.ts';
import { cubic, earlyRounding, inside, LINEAR, ROUNDINGS, tapsOf } from './sampling.ts';
import { TRANSFORMATIONS, weigh, type ResizedAxis } from './sampling.ts';

const { fround } = Math;

function readOptions(node: Node) {
  const isEarly = node.opset < 11 || node.operator === 'Upsample';
  const kernels = {
    nearest: null,
    linear: LINEAR,
    bilinear: LINEAR,
    cubic: cubic(node.float('cubic_coeff_a', -0.75)),
  };
  const kernel = node.choice('mode', kernels);
  const [antialiases, excludesOutside] = [node.flag('antialias'), node.flag('exclude_outside')];
  const transform = isEarly
    ? TRANSFORMATIONS.asymmetric
    : node.choice('coordinate_transformation_mode', TRANSFORMATIONS);
  return {
    isEarly,
    transform,
    crops: transform === TRANSFORMATIONS.tf_crop_and_resize,
    outside: node.float('extrapolation_value', 0),
    /** Null for the nearest neighbour. */
    filter: kernel && { kernel, antialiases, excludesOutside },
    round: isEarly ? earlyRounding : node.choice('nearest_mode', ROUNDINGS),
    commonScale: node.choice('keep_aspect_ratio_policy', {
      stretch: null,
      not_larger: Math.min,
      not_smaller: Math.max,
    }),
    axes: node.ints('axes'),
    scales: node.floats('scales'),
    // Opset 19 first tells a fractional length from a whole one. PyTorch always means the whole.
    hasFractionalLengths: node.opset >= 19 && node.producer !== 'pytorch',
  };
}

type Options = ReturnType<typeof readOptions>;

/** The axes that change. An empty input stands for one that is left out. */
function resizedAxes(call: Call, shape: readonly number[], options: Options): ResizedAxis[] {
  const listAt = (position: number) => (call.has(position) ? call.numbers(position) : []);
  const axes = options.axes?.map((axis) => axisOf(axis, shape.length)) ?? [...shape.keys()];
  if (new Set(axes).size < axes.length) throw new RangeError('an axis is named twice');
  const lengths = axes.map((axis) => shape[axis]);
  let sizes: readonly number[] = listAt(3);
  let scales = options.scales ?? listAt(options.isEarly ? 1 : 2);
  const hasScales = sizes.length === 0;
  if (hasScales) {
    sizes = checkCount('scales', scales, axes.length).map((scale, index) =>
      Math.floor(fround(scale * lengths[index])),
    );
  } else {
    scales = checkCount('sizes', sizes, axes.length).map((size, index) =>
      fround(size / lengths[index]),
    );
    const common = options.commonScale?.(...scales);
    if (common !== undefined) {
      scales = scales.map(() => common);
      sizes = lengths.map((length) => Math.round(fround(common * length)));
    }
  }
  const region = options.crops ? checkCount('roi', listAt(1), 2 * axes.length) : [];
  const all = axes.map((axis, index) => {
    const [from, to, scale] = [lengths[index], sizes[index], scales[index]];
    if (!(to >= 0 && to < 2 ** 31) || (from === 0 && to > 0))
      throw new RangeError(`axis ${axis} cannot go from ${from} to ${to}`);
    const exact = options.hasFractionalLengths && hasScales ? fround(scale * from) : to;
    return {
      axis,
      from,
      to,
      scale,
      exact,
      start: region.at(index) ?? 0,
      end: region.at(axes.length + index) ?? 1,
    };
  });
  return all.filter(
    ({ from, to, scale, start, end }) =>
      from !== to || (from > 0 && scale !== 1) || start !== 0 || end !== 1,
  );
}

function placesOf(call: Call, axis: ResizedAxis, { transform }: Options): Float32Array {
  call.spend(axis.to);
  return new Float32Array(axis.to).map((_, index) => transform(index, axis));
}

/** Places inside the input, which for the nearest neighbour are whole. */
function heldPlaces(call: Call, axis: ResizedAxis, options: Options): Float32Array {
  const { filter, round } = options;
  return placesOf(call, axis, options).map(
    (place) => inside(filter ? place : round(place, axis), axis) || 0,
  );
}

/** Resizes the axes `first` and `first + 1` of four, as the height and width of an image. */
function resizeImage(
  call: Call,
  x: GraphValue,
  first: number,
  axes: ResizedAxis[],
  options: Options,
) {
  const places = [first, first + 1].map((position) => {
    const axis = axes.find((each) => each.axis === position);
    if (!axis) call.spend(x.shape[position]);
    const list = axis
      ? heldPlaces(call, axis, options)
      : new Float32Array(x.shape[position]).map((_, index) => index);
    return call.graph.constant(list, [list.length], 'float32');
  });
  const size = places.map(({ shape }) => shape[0]);
  const image = first === 2 ? x : call.transpose(x, [0, 3, 1, 2]);
  const y = call.apply('resize', [image, ...places], {
    size,
    nearest: !options.filter,
    layout: 'nchw',
  });
  return first === 2 ? y : call.transpose(y, [0, 2, 3, 1]);
}

function resizeAlong(
  call: Call,
  x: GraphValue,
  resized: ResizedAxis,
  options: Options,
): GraphValue {
  const [{ graph }, { filter }, { axis, to }] = [call, options, resized];
  if (!filter || to === 0) {
    const nearest = graph.constant(
      new Int32Array(heldPlaces(call, resized, options)),
      [to],
      'int32',
    );
    return call.apply('gather', [x, nearest], { axis });
  }
  const shape = [to, tapsOf(filter, resized)];
  call.spend(to * shape[1]);
  const { indices, weights } = weigh(filter, resized, placesOf(call, resized, options));
  const tables = [
    graph.constant(indices, shape, 'int32'),
    graph.constant(weights, shape, 'float32'),
  ];
  return call.apply('resample', [x, ...tables], { axis });
}

/** Gives the places that a crop has outside the input their own value. */
function extrapolate(
  call: Call,
  y: GraphValue,
  resized: ResizedAxis,
  options: Options,
): GraphValue {
  const isOutside = Uint8Array.from(placesOf(call, resized, options), (place) =>
    Number(place !== inside(place, resized)),
  );
  if (!isOutside.includes(1)) return y;
  const shape = y.shape.map((size, axis) => (axis === resized.axis ? size : 1));
  const value = call.cast(call.graph.scalar(options.outside), y.dtype);
  return call.map('where', call.graph.constant(isOutside, shape, 'bool'), value, y);
}

function resizeAll(call: Call, x: GraphValue, axes: ResizedAxis[], options: Options): GraphValue {
  const { filter } = options;
  const isPlain =
    !filter ||
    (filter.kernel === LINEAR && !(filter.antialiases && axes.some(({ scale }) => scale < 1)));
  const isFilled = !x.shape.includes(0) && axes.every(({ to }) => to > 0);
  if (isPlain && isFilled && x.dtype === 'float32' && x.shape.length === 4) {
    const first = [2, 1].find((each) =>
      axes.every(({ axis }) => axis === each || axis === each + 1),
    );
    if (first) return resizeImage(call, x, first, axes, options);
  }
  return axes.reduce((y, axis) => resizeAlong(call, y, axis, options), x);
}

export const resize: Operator = (node) => {
  const options = readOptions(node);
  return (call) => {
    const x = call.value(0);
    const axes = resizedAxes(call, x.shape, options);
    if (axes.length === 0) return x;
    const y =
      x.dtype === 'float32' || !options.filter
        ? resizeAll(call, x, axes, options)
        : call.inFloats(x, (floats) => resizeAll(call, floats, axes, options));
    return options.crops
      ? axes.reduce((result, axis) => extrapolate(call, result, axis, options), y)
      : y;
  };
};
