import type { Lanewise, Plan } from 'lanewise';
import { compileBackgroundBlur, compileEdgeFinder } from '../pipeline.ts';
import { contextOf, paint, pixelsFor } from './canvases.ts';
import { element, show } from './elements.ts';

// Phones refuse larger canvases.
const LONGEST_SIDE = 2048;

function timed(id: string, action: () => void): void {
  const start = performance.now();
  action();
  show(id, `${(performance.now() - start).toFixed(2)} ms`);
}

/** Gives a function that shows a picture, its blurred background and its edges, with the times. */
export function makeViewer(lw: Lanewise, segmenter: Plan) {
  const [input, blurred, edges] = ['input', 'blurred', 'output'].map((id) =>
    contextOf(element(id, HTMLCanvasElement)),
  );
  const thumbnail = contextOf(document.createElement('canvas'));
  const [mask] = segmenter.outputs;
  let current: { size: string; edgeFinder: Plan; blur: Plan } | undefined;

  function plansFor(width: number, height: number) {
    const size = `${width}x${height}`;
    if (current?.size !== size) {
      const edgeFinder = compileEdgeFinder(lw, width, height);
      const blur = compileBackgroundBlur(lw, width, height, mask.shape);
      current?.edgeFinder.dispose();
      current?.blur.dispose();
      current = { size, edgeFinder, blur };
      show('size', size);
    }
    return current;
  }

  return (picture: CanvasImageSource, ...fullSize: [width: number, height: number]): void => {
    const scale = Math.min(1, LONGEST_SIDE / Math.max(...fullSize));
    const [width, height] = fullSize.map((side) => Math.max(1, Math.round(side * scale)));
    const { edgeFinder, blur } = plansFor(width, height);
    const pixels = pixelsFor(blur.inputs[0], picture, input);
    const smallPixels = pixelsFor(segmenter.inputs[0], input.canvas, thumbnail);

    timed('frame-time', () => {
      segmenter.inputs[0].writePixels(smallPixels);
      timed('model-time', () => segmenter.invoke());
      blur.inputs[0].writePixels(pixels);
      mask.read((chances) => blur.inputs[1].write(chances));
      blur.invoke();
      paint(blur.outputs[0], blurred);

      blur.inputs[0].read((colours) => edgeFinder.inputs[0].write(colours));
      timed('layers-time', () => edgeFinder.invoke());
      paint(edgeFinder.outputs[0], edges);
    });
  };
}
