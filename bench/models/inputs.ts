import { elementCount, randomValues } from '../problem.ts';
import type { Input, PortInfo, Values } from './engine.ts';

/** What MODEL.json says of one input. */
export interface Feed {
  shape?: number[];
  /** Repeated until the input is full. */
  values?: number[];
  /** The photo's bytes become `(byte * scale - mean) / std`. */
  scale?: number;
  mean?: number[];
  std?: number[];
}

/** The sample photo comes as a square of RGB bytes. */
export const PHOTO_SIDE = 1024;
const LEAST_IMAGE_SIDE = 16;

const ARRAYS: Partial<Record<string, (values: Float64Array) => Values>> = {
  float32: (values) => new Float32Array(values),
  float16: (values) => new Float16Array(values),
  int8: (values) => new Int8Array(values),
  uint8: (values) => new Uint8Array(values),
  bool: (values) => new Uint8Array(values),
  int32: (values) => new Int32Array(values),
  int64: (values) => BigInt64Array.from(values, BigInt),
};

const cycle = (list: number[], index: number): number => list[index % list.length];

/** An open first axis is taken for the batch. */
const declaredShape = ({ name, shape }: PortInfo): number[] =>
  shape.map((size, axis) => {
    if (typeof size === 'number' && size >= 0) return size;
    if (axis === 0) return 1;
    throw new RangeError(`input "${name}" has open sizes: give its shape in the model's .json`);
  });

/** The sizes of an image in either order of axes, and the step from one pixel to the next. */
function imageOf(shape: number[]) {
  if (shape.length !== 4) return undefined;
  const [, a, b, c] = shape;
  return [
    { height: a, width: b, channels: c, pixelStep: c, channelStep: 1 },
    { height: b, width: c, channels: a, pixelStep: 1, channelStep: b * c },
  ].find(
    ({ height, width, channels }) =>
      [1, 3, 4].includes(channels) && Math.min(height, width) >= LEAST_IMAGE_SIDE,
  );
}

/** A function from an element's index to its value. */
function sourceOf(dtype: string, shape: number[], feed: Feed, seed: number, photo?: Uint8Array) {
  const isFloat = dtype.startsWith('float');
  const { values, scale = isFloat ? 1 / 255 : 1, std = [1] } = feed;
  const { mean = [dtype === 'int8' ? 128 : 0] } = feed;
  if (values) return (index: number) => cycle(values, index);
  const image = imageOf(shape);
  if (photo && image) {
    const { height, width, channels, pixelStep, channelStep } = image;
    return (index: number) => {
      const pixel = Math.floor(index / pixelStep) % (height * width);
      const channel = Math.floor(index / channelStep) % channels;
      const y = Math.floor((Math.floor(pixel / width) * PHOTO_SIDE) / height);
      const x = Math.floor(((pixel % width) * PHOTO_SIDE) / width);
      const byte = channel < 3 ? photo[(y * PHOTO_SIDE + x) * 3 + channel] : 255;
      return (byte * scale - cycle(mean, channel)) / cycle(std, channel);
    };
  }
  // One is a valid token, and a mask of ones hides nothing.
  if (!isFloat) return () => 1;
  const noise = randomValues(elementCount(shape), 1, seed);
  return (index: number) => noise[index];
}

/** What the feeds say. Other images get the photo, other floats noise, and the rest ones. */
export function makeInputs(
  ports: readonly PortInfo[],
  feeds: Partial<Record<string, Feed>> = {},
  photo?: Uint8Array,
): Input[] {
  const stray = Object.keys(feeds).find((name) => !ports.some((port) => port.name === name));
  if (stray !== undefined) throw new RangeError(`the model has no input "${stray}"`);
  return ports.map((port, place) => {
    const { name, dtype } = port;
    const [feed = {}, toArray] = [feeds[name], ARRAYS[dtype]];
    if (!toArray) throw new TypeError(`input "${name}" has the type ${dtype}`);
    const shape = feed.shape ?? declaredShape(port);
    const valueAt = sourceOf(dtype, shape, feed, place + 1, photo);
    const values = new Float64Array(elementCount(shape)).map((_, index) => valueAt(index));
    return { data: toArray(values), dtype, shape };
  });
}
