import { checkOptions, checkNumber, isObject, typedArrayKind } from './checks.ts';
import type { Engine } from './engine.ts';
import { wrongType } from './errors.ts';
import type { MemoryPort } from './port.ts';
import { formatShape } from './tensors.ts';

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

export function writePixels(
  engine: Engine,
  port: MemoryPort,
  image: unknown,
  optionsArgument: unknown,
): void {
  const options = checkOptions('writePixels', optionsArgument, ['scale', 'offset']);
  const scale = checkNumber('scale', options.scale, 1 / 255);
  const offset = checkNumber('offset', options.offset, 0);
  const isPlanar = port.layout === 'nchw';
  const [batch, height, width, channels] = (isPlanar ? [0, 2, 3, 1] : [0, 1, 2, 3]).map(
    (dimension) => port.shape[dimension],
  );
  if (port.shape.length !== 4 || batch !== 1 || (channels !== 3 && channels !== 4)) {
    const given = `${port.name} is ${formatShape(port.shape)} in ${port.layout}`;
    throw new RangeError(`writePixels needs one image of 3 or 4 channels, but ${given}`);
  }

  const bytes = checkPixels(image, width, height);
  const isHalf = port.dtype === 'float16';
  const view = port.view(isHalf ? 'Uint16Array' : 'Float32Array');
  const floats = Float32Array.from({ length: 256 }, (_, level) => level * scale + offset);
  const levels = isHalf
    ? Uint16Array.from(floats, (level) => engine.exports.halfBits(level))
    : floats;
  const [pixelStep, channelStep] = isPlanar ? [1, width * height] : [channels, 1];
  for (let from = 0, to = 0; from < bytes.length; from += 4, to += pixelStep) {
    view[to] = levels[bytes[from]];
    view[to + channelStep] = levels[bytes[from + 1]];
    view[to + 2 * channelStep] = levels[bytes[from + 2]];
    if (channels === 4) view[to + 3 * channelStep] = levels[bytes[from + 3]];
  }
}
