/** Resizing, at the very places that TFLite's float32 arithmetic finds. */
import { outOfMemory } from '../../errors.ts';
import type { GraphValue } from '../../plans/graph.ts';
import { cast } from '../../plans/shapes.ts';
import { operator, type Call, type Operators } from './call.ts';

const { fround } = Math;
const SIZE_LIMIT = 2 ** 24;

function placesOf(call: Call, nearest: boolean, from: number, to: number): GraphValue {
  if (to < 1) throw new RangeError(`it cannot resize to ${to}`);
  if (to >= SIZE_LIMIT) throw outOfMemory(`resizing to ${to} is past the limit of 2^24`);
  const [aligns, centres] = call.fields.slice(-2);
  const scale = fround(aligns && to > 1 ? (from - 1) / (to - 1) : from / to);
  // With both options, nearest applies both, and XNNPACK's bilinear only aligns the corners.
  const offset = centres && (nearest || !aligns) ? 0.5 : 0;
  const places = new Float32Array(to).map((_, index) => {
    const place = fround((index + offset) * scale);
    if (!nearest) return place - offset;
    return aligns ? Math.round(place) : Math.floor(place);
  });
  return call.graph.constant(places, [to], 'float32');
}

function resize(call: Call, nearest: boolean): GraphValue {
  const [x, size] = [call.value(), call.integers(1, 2)];
  const places = size.map((to, axis) => placesOf(call, nearest, x.shape[axis + 1], to));
  // Masks of bytes are resized too, and floats hold their values exactly.
  const image = nearest && x.dtype.endsWith('8') ? cast(call.graph, x, 'float32') : x;
  const resized = call.finish('resize', [image, ...places], { size, nearest, layout: 'nhwc' });
  return cast(call.graph, resized, x.dtype);
}

/** The options of both end with align_corners and half_pixel_centers. */
export const RESIZE_OPERATORS: Operators = {
  RESIZE_BILINEAR: operator(2, (call) => resize(call, false), [15, 'iibb']),
  RESIZE_NEAREST_NEIGHBOR: operator(2, (call) => resize(call, true), [74, 'bb']),
};
