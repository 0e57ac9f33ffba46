import { fitsWinograd, OPS, type Layer, type Op } from './layer.ts';
import type { ModeName } from './modes.ts';

/** The least ratios to the fastest peer: the geometric mean, and on the worst layer. */
export interface Target {
  mean?: number;
  worst?: number;
}

/** Layers that are summarised together. */
export interface Group {
  op: Op;
  name: string;
  /** Every layer of the operator, if left out. */
  holds?: (layer: Layer) => boolean;
  targets: Partial<Record<ModeName, Target>>;
}

const isWideWinograd = (layer: Layer): boolean => fitsWinograd(layer) && layer.c >= 32;
const isSmallMap = ({ h, w }: Layer): boolean => h <= 7 && w <= 7;

export function groups(build: string): Group[] {
  if (build === 'scalar')
    return OPS.map((op) => ({ op, name: 'all', targets: { nhwc: { mean: 1.5 } } }));
  const relaxedSimd = build.startsWith('relaxed');
  const depthwise = relaxedSimd ? { mean: 3, worst: 1.5 } : { mean: 2.5, worst: 1.3 };
  const copying = { mean: 2, worst: 1.1 };
  return [
    {
      op: 'dwconv',
      name: 'all',
      targets: { nhwc: depthwise, nchw: { mean: 2, worst: 1.1 }, run: copying, call: copying },
    },
    {
      op: 'dwconv',
      name: '3x3 and 5x5 network layers',
      holds: ({ k, from }) => (k === 3 || k === 5) && from !== 'image filter',
      targets: { nhwc: depthwise },
    },
    {
      op: 'maxpool',
      name: 'all',
      targets: { nhwc: { mean: 2, worst: 1.1 }, nchw: { mean: 1.4, worst: 0.9 } },
    },
    { op: 'conv', name: 'all', targets: { call: { worst: 1 } } },
    {
      op: 'conv',
      name: '3x3 and 5x5, stride 1, 32+ channels',
      holds: (layer) => isWideWinograd(layer) && !isSmallMap(layer),
      targets: { nhwc: { mean: 3, worst: 2 } },
    },
    {
      op: 'conv',
      name: 'the same on maps of 7x7 and less',
      holds: (layer) => isWideWinograd(layer) && isSmallMap(layer),
      targets: { nhwc: { worst: 1.3 } },
    },
    {
      op: 'conv',
      name: '1x1 and strided',
      holds: ({ k, s }) => k === 1 || s > 1,
      targets: { nhwc: { mean: 1.25, worst: 1 } },
    },
    { op: 'avgpool', name: 'all', targets: { nhwc: { mean: 1.5, worst: 1 } } },
  ];
}

/** Modes whose time is bounded by a multiple of the best time of our other modes. */
export const SLOWDOWN_LIMITS: {
  op: Op;
  mode: ModeName;
  against: ModeName[];
  limit: number;
  isOnMean?: boolean;
}[] = [
  { op: 'dwconv', mode: 'half', against: ['nhwc'], limit: 2.5, isOnMean: true },
  { op: 'conv', mode: 'nhwc', against: ['direct', 'winograd'], limit: 1.1 },
  { op: 'conv', mode: 'nchw', against: ['nhwc'], limit: 1.2 },
  { op: 'avgpool', mode: 'nchw', against: ['nhwc'], limit: 1.2 },
];
