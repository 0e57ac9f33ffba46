/**
 * Where Resize samples an axis, and with what weights. Places are rounded to float32 at each step,
 * as ONNX Runtime rounds them, since that settles which neighbour is the nearest.
 */
const { ceil, floor, fround, max, min } = Math;

export interface ResizedAxis {
  readonly axis: number;
  readonly from: number;
  readonly to: number;
  readonly scale: number;
  /** The new length before it is rounded, where a transformation uses that. */
  readonly exact: number;
  /** The part of the input that is taken, as fractions of its length. */
  readonly start: number;
  readonly end: number;
}

/** Gives the place in the input of an index in the output. */
export type Transformation = (index: number, axis: ResizedAxis) => number;

const halfPixel: Transformation = (index, { scale }) => fround((index + 0.5) / scale) - 0.5;

export const TRANSFORMATIONS = {
  half_pixel: halfPixel,
  half_pixel_symmetric: (index, axis) =>
    (axis.from / 2) * (1 - axis.to / fround(axis.scale * axis.from)) + halfPixel(index, axis),
  pytorch_half_pixel: (index, axis) => (axis.to > 1 ? halfPixel(index, axis) : 0),
  align_corners: (index, { from, exact }) => (exact > 1 ? (index * (from - 1)) / (exact - 1) : 0),
  asymmetric: (index, { scale }) => index / scale,
  tf_half_pixel_for_nn: (index, { scale }) => (index + 0.5) / scale,
  tf_crop_and_resize: (index, { from, exact, start, end }) =>
    (start + (end - start) * (exact > 1 ? index / (exact - 1) : 0.5)) * (from - 1),
} satisfies Record<string, Transformation>;

export type Rounding = (place: number, axis: ResizedAxis) => number;

export const ROUNDINGS = {
  round_prefer_floor: (place) => ceil(place - 0.5),
  round_prefer_ceil: (place) => floor(place + 0.5),
  floor,
  ceil,
} satisfies Record<string, Rounding>;

/** What the opsets before 11 do. */
export const earlyRounding: Rounding = (place, { scale }) =>
  scale < 1 ? ceil(place) : floor(place);

export const inside = (place: number, { from }: ResizedAxis): number =>
  min(max(place, 0), from - 1);

export interface Kernel {
  readonly radius: number;
  /** For a distance below the radius. */
  weight(distance: number): number;
}

export const LINEAR: Kernel = { radius: 1, weight: (distance) => 1 - distance };

/** Keys's cubic, whose slope at a distance of 1 is `a`. */
export const cubic = (a: number): Kernel => ({
  radius: 2,
  weight: (d) => (d <= 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : a * (d - 1) * (d - 2) * (d - 2)),
});

export interface Filter {
  readonly kernel: Kernel;
  /** Whether shrinking widens the kernel. */
  readonly antialiases: boolean;
  /** Whether taps outside the input count for nothing. Otherwise they read its edge. */
  readonly excludesOutside: boolean;
}

const reachOf = ({ kernel, antialiases }: Filter, { scale }: ResizedAxis): number =>
  kernel.radius / (antialiases ? min(scale, 1) : 1);

export const tapsOf = (filter: Filter, axis: ResizedAxis): number =>
  ceil(2 * reachOf(filter, axis));

/** For each place, the indices that it reads and their weights, which sum to 1. */
export function weigh(filter: Filter, axis: ResizedAxis, places: Float32Array) {
  const [{ kernel }, reach, taps] = [filter, reachOf(filter, axis), tapsOf(filter, axis)];
  const indices = new Int32Array(places.length * taps);
  const weights = new Float32Array(indices.length);
  places.forEach((place, output) => {
    const [first, row] = [floor(place - reach) + 1, output * taps];
    let sum = 0;
    for (let tap = 0; tap < taps; tap++) {
      const index = first + tap;
      const distance = (Math.abs(index - place) / reach) * kernel.radius;
      indices[row + tap] = inside(index, axis);
      if (distance >= kernel.radius || (filter.excludesOutside && indices[row + tap] !== index))
        continue;
      sum += weights[row + tap] = kernel.weight(distance);
    }
    for (let tap = 0; tap < taps; tap++) weights[row + tap] /= sum || 1;
  });
  return { indices, weights };
}
