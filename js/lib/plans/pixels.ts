import { checkName, checkNumber, checkOptions, isObject, typedArrayKind } from '../checks.ts';
import type { Engine } from '../engine.ts';
import { wrongType } from '../errors.ts';
import { formatShape, LAYOUTS } from '../tensors.ts';
import type { Layout } from '../types.ts';
import type { Slot } from './slot.ts';

const LEVELS = 256;

function checkPixels(image: unknown, width: number, height: number): Uint8Array {
  const isBare = !isObject(image) || ArrayBuffer.isView(image);
  const data = isBare ? image : image.data;
  if (!['Uint8Array', 'Uint8ClampedArray'].includes(typedArrayKind(data) ?? '')) {
    throw wrongType("writePixels' image data", data, 'a Uint8ClampedArray or Uint8Array of RGBA');
  }
  const size = `${String(width)}x${String(height)}`;
  if (!isBare && (image.width !== width || image.height !== height)) {
    const given = `${String(image.width)}x${String(image.height)}`;
    throw new RangeError(`the image's width and height must be the port's ${size}, not ${given}`);
  }
  const bytes = data as Uint8Array;
  if (bytes.length !== width * height * 4) {
    const lengths = `${String(width * height * 4)} bytes, not ${String(bytes.length)}`;
    throw new RangeError(`RGBA image data of ${size} pixels must have ${lengths}`);
  }
  return bytes;
}

const isColour = (channels: number): boolean => channels === 3 || channels === 4;

/** Where neither the port nor the caller says, the shape does if it can be read only one way. */
function layoutOf(
  name: string,
  { shape, layout }: Slot['type'],
  named: Layout | undefined,
): Layout {
  if (layout && named && layout !== named) {
    throw new RangeError(`layout '${named}' contradicts the layout '${layout}' of ${name}`);
  }
  if (!layout && !named && isColour(shape[1]) && isColour(shape[3])) {
    throw new RangeError(`${name} could be in either layout; give writePixels the option layout`);
  }
  return layout ?? named ?? (isColour(shape[1]) ? 'nchw' : 'nhwc');
}

/** The bits of each float as a half. */
function toHalves(engine: Engine, floats: Float32Array): Uint16Array {
  const { exports, mailbox, vocabulary } = engine;
  const [from, to] = [vocabulary.dtype('float32'), vocabulary.dtype('float16')];
  return Uint16Array.from(floats, (value) => {
    engine.view('Float32Array', mailbox, 1)[0] = value;
    exports.convert(mailbox, from, mailbox + 4, to, 1);
    return engine.view('Uint16Array', mailbox + 4, 1)[0] as number;
  });
}

export function writePixels(name: string, slot: Slot, image: unknown, given: unknown): void {
  const options = checkOptions('writePixels', given, ['scale', 'offset', 'layout']);
  const scale = checkNumber('scale', options.scale, 1 / 255);
  const offset = checkNumber('offset', options.offset, 0);
  const { shape, dtype } = slot.type;
  const layout = layoutOf(name, slot.type, checkName('layout', options.layout, LAYOUTS));
  const isPlanar = layout === 'nchw';
  const [batch, height, width, channels] = (isPlanar ? [0, 2, 3, 1] : [0, 1, 2, 3]).map(
    (dimension) => shape[dimension],
  );
  if (shape.length !== 4 || batch !== 1 || !isColour(channels)) {
    const found = `${name} is ${formatShape(shape)} in ${layout}`;
    throw new RangeError(`writePixels needs one image of 3 or 4 channels, but ${found}`);
  }
  if (!dtype.startsWith('float')) {
    throw new RangeError(`writePixels needs a port of floats, but ${name} is ${dtype}`);
  }

  const bytes = checkPixels(image, width, height);
  const isHalf = dtype === 'float16';
  const floats = Float32Array.from({ length: LEVELS }, (_, level) => level * scale + offset);
  const levels = isHalf ? toHalves(slot.engine, floats) : floats;
  const view = slot.view(isHalf ? 'Uint16Array' : 'Float32Array');
  const [pixelStep, channelStep] = isPlanar ? [1, width * height] : [channels, 1];
  for (let from = 0, to = 0; from < bytes.length; from += 4, to += pixelStep) {
    view[to] = levels[bytes[from]];
    view[to + channelStep] = levels[bytes[from + 1]];
    view[to + 2 * channelStep] = levels[bytes[from + 2]];
    if (channels === 4) view[to + 3 * channelStep] = levels[bytes[from + 3]];
  }
}
