import { axis, OPS, parseLayer, taps, type Layer, type Op } from '../layer.ts';
import { Random } from './random.ts';

const FRAMES = [
  [480, 640],
  [720, 1280],
  [1080, 1920],
  [2160, 3840],
];
const USUAL_WINDOWS: Record<Op, number[]> = {
  dwconv: [3, 5, 7],
  conv: [1, 3, 3, 5],
  maxpool: [2, 3],
  avgpool: [2, 3],
};

/** A frame may be 4K with four channels under a 3x3 window. More would only make a sweep slow. */
const FRAME_LIMITS = { values: 3.4e7, operations: 3e8 };
const OTHER_LIMITS = { values: 4e6, operations: 2e8 };

function drawInput(random: Random): Pick<Layer, 'from' | 'n' | 'h' | 'w' | 'c'> {
  if (random.chance(0.05)) {
    const [h, w] = random.pick(FRAMES);
    return { from: 'frame', n: 1, h, w, c: random.pick([1, 3, 4]) };
  }
  const [n, c] = [random.chance(0.15) ? random.between(2, 16) : 1, random.size(1, 2048)];
  if (random.chance(0.15)) return { from: 'sequence', n, h: 1, w: random.size(16, 16384), c };
  const h = random.size(4, 512);
  return { from: 'image', n, h, w: random.chance(0.6) ? h : random.size(4, 512), c };
}

function drawAny(random: Random, op: Op): Layer {
  const input = drawInput(random);
  const k = random.chance(0.65) ? random.pick(USUAL_WINDOWS[op]) : random.between(2, 31);
  const s = random.pick([1, 1, 1, 2, 2, random.between(1, k)]);
  const d = k > 1 && random.chance(0.15) ? random.between(2, 8) : 1;
  // No peer pads a dilated pooling window.
  const mayPad = d === 1 || op.endsWith('conv');
  const groups = op === 'conv' && random.chance(0.2) ? random.between(2, 32) : 1;
  const inWholeGroups = (count: number): number => Math.ceil(count / groups) * groups;
  return parseLayer({
    ...input,
    op,
    k,
    kh: input.from === 'sequence' ? 1 : k,
    s,
    d,
    m: op === 'dwconv' && random.chance(0.15) ? random.between(2, 8) : 1,
    groups,
    c: inWholeGroups(input.c),
    co: inWholeGroups(random.size(1, 2048)),
    padding: mayPad && random.chance(0.8) ? 'same' : 'valid',
  });
}

function isUsable(layer: Layer): boolean {
  const { n, h, w, c, co, k, kh, d } = layer;
  const outputs = n * axis(layer, 'h').outputs * axis(layer, 'w').outputs * co;
  const holdsWindow = (kh - 1) * d < h && (k - 1) * d < w;
  const values = Math.max(n * h * w * c, outputs, taps(layer) * co);
  const most = layer.from === 'frame' ? FRAME_LIMITS : OTHER_LIMITS;
  return holdsWindow && values <= most.values && outputs * taps(layer) <= most.operations;
}

function drawLayer(random: Random, op: Op): Layer {
  for (;;) {
    const layer = drawAny(random, op);
    if (isUsable(layer)) return layer;
  }
}

export interface Sweep {
  seed: number;
  count: number;
}

export function parseSweep(...texts: [seed: string, count: string]): Sweep {
  const [seed, count] = texts.map(Number);
  if (Number.isInteger(seed) && Number.isInteger(count) && count > 0) return { seed, count };
  throw new RangeError(`--seed and --count take integers, not "${texts.join('" and "')}"`);
}

/** The operators take turns. */
export function drawLayers({ seed, count }: Sweep): Layer[] {
  const random = new Random(seed);
  return Array.from({ length: count }, (_, index) => drawLayer(random, OPS[index % OPS.length]));
}
