import type { Port } from 'lanewise';
import { CHANNELS } from '../pipeline.ts';

export function contextOf(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const context = canvas.getContext('2d', { willReadFrequently: true });
  if (!context) throw new Error('this browser cannot draw on a canvas');
  return context;
}

/** Resizing a canvas is slow, even to the size that it has. */
function fitCanvas({ canvas }: CanvasRenderingContext2D, port: Port): [number, number] {
  const [, height, width] = port.shape;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  return [width, height];
}

/** Draws a picture at a port's size, over white, and gives its pixels. */
export function pixelsFor(
  port: Port,
  picture: CanvasImageSource,
  context: CanvasRenderingContext2D,
): ImageData {
  const size = fitCanvas(context, port);
  context.fillStyle = 'white';
  context.fillRect(0, 0, ...size);
  context.drawImage(picture, 0, 0, ...size);
  return context.getImageData(0, 0, ...size);
}

/** Shows a port that holds RGB values from 0 to 1. */
export function paint(port: Port, context: CanvasRenderingContext2D): void {
  const image = new ImageData(...fitCanvas(context, port));
  const bytes = image.data.fill(255);
  port.read((colours) => {
    for (let from = 0, to = 0; to < bytes.length; from += CHANNELS, to += 4) {
      for (let colour = 0; colour < CHANNELS; colour++) {
        bytes[to + colour] = colours[from + colour] * 255;
      }
    }
  });
  context.putImageData(image, 0, 0);
}
