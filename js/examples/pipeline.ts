import type { Lanewise } from 'lanewise';

export const CHANNELS = 3;

const BINOMIAL = [1, 4, 6, 4, 1].map((weight) => weight / 16);
const BLUR = BINOMIAL.map((row) => BINOMIAL.map((column) => row * column));

// Positive on the dark side of an edge.
const LAPLACIAN = [
  [1, 1, 1],
  [1, -8, 1],
  [1, 1, 1],
];
const EDGE_GAIN = 4;
const BLURRED_SIDE = 96;

/** A depthwise filter, `[kh, kw, channels, 1]`, that gives every colour the same taps. */
function onEveryColour(taps: number[][], gain = 1) {
  const weights = taps.flat().flatMap((tap) => Array<number>(CHANNELS).fill(tap * gain));
  return { data: Float32Array.from(weights), shape: [taps.length, taps[0].length, CHANNELS, 1] };
}

/** A plan from an RGB picture to its edges at half the size, both with values from 0 to 1. */
export function compileEdgeFinder(lw: Lanewise, width: number, height: number) {
  return lw.compile((g) => {
    const photo = g.input([1, height, width, CHANNELS]);
    const blurred = g.dwconv(photo, onEveryColour(BLUR), { padding: 'same' });
    const edges = g.dwconv(blurred, onEveryColour(LAPLACIAN, EDGE_GAIN), {
      padding: 'same',
      activation: { min: 0, max: 1 },
    });
    // Taking the maximum keeps thin lines bright, where an average would fade them.
    return g.maxpool(edges, { window: 2, padding: 'same', strides: 2 });
  });
}

/** A plan from an RGB picture and a mask of any size to the picture, blurred where the mask is 0. */
export function compileBackgroundBlur(
  lw: Lanewise,
  width: number,
  height: number,
  maskShape: readonly number[],
) {
  const size = [height, width] as const;
  // A blur of a small copy costs little and reaches far.
  const shrink = Math.ceil(Math.max(width, height) / BLURRED_SIDE);
  return lw.compile((g) => {
    const photo = g.input([1, height, width, CHANNELS]);
    const mask = g.resize(g.input(maskShape), { size });
    const small = g.avgpool(photo, { window: shrink, strides: shrink, padding: 'same' });
    const soft = g.avgpool(small, { window: 5, strides: 1, padding: 'same' });
    const background = g.resize(soft, { size });
    return g.add(background, g.mul(g.sub(photo, background), mask));
  });
}
