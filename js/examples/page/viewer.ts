import type { Lanewise, Plan } from 'lanewise';
import { CHANNELS, compileEdgeFinder } from '../pipeline.ts';
import { element, show } from './elements.ts';

// Phones refuse larger canvases.
const LONGEST_SIDE = 2048;

function contextOf(id: string): CanvasRenderingContext2D {
  const context = element(id, HTMLCanvasElement).getContext('2d', { willReadFrequently: true });
  if (!context) throw new Error('this browser cannot draw on a canvas');
  return context;
}

function toImage(colours: ArrayLike<number>, width: number, height: number): ImageData {
  const image = new ImageData(width, height);
  const bytes = image.data.fill(255);
  for (let from = 0, to = 0; to < bytes.length; from += CHANNELS, to += 4) {
    for (let colour = 0; colour < CHANNELS; colour++) {
      bytes[to + colour] = colours[from + colour] * 255;
    }
  }
  return image;
}

/** Gives a function that shows a picture beside its edges, with the time that they took. */
export function makeViewer(lw: Lanewise) {
  const [input, output] = [contextOf('input'), contextOf('output')];
  let current: { size: string; plan: Plan } | undefined;

  function planFor(width: number, height: number): Plan {
    const size = `${width}x${height}`;
    if (current?.size !== size) {
      const plan = compileEdgeFinder(lw, width, height);
      current?.plan.dispose();
      current = { size, plan };
      const [, edgesHeight, edgesWidth] = plan.outputs[0].shape;
      Object.assign(input.canvas, { width, height });
      Object.assign(output.canvas, { width: edgesWidth, height: edgesHeight });
      show('size', size);
    }
    return current.plan;
  }

  return (picture: CanvasImageSource, ...fullSize: [width: number, height: number]): void => {
    const scale = Math.min(1, LONGEST_SIDE / Math.max(...fullSize));
    const [width, height] = fullSize.map((side) => Math.max(1, Math.round(side * scale)));
    const plan = planFor(width, height);
    input.fillStyle = 'white';
    input.fillRect(0, 0, width, height);
    input.drawImage(picture, 0, 0, width, height);
    const pixels = input.getImageData(0, 0, width, height);

    const start = performance.now();
    plan.inputs[0].writePixels(pixels);
    const written = performance.now();
    plan.invoke();
    const invoked = performance.now();
    const { canvas } = output;
    const edges = plan.outputs[0].read((view) => toImage(view, canvas.width, canvas.height));
    output.putImageData(edges, 0, 0);
    show('frame-time', `${(performance.now() - start).toFixed(2)} ms`);
    show('layers-time', `${(invoked - written).toFixed(2)} ms`);
  };
}
