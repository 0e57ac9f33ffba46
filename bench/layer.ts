export type Op = 'dwconv' | 'maxpool' | 'conv' | 'avgpool';

/** One entry of a layer list. Convolutions have a bias and ReLU6. */
export interface Layer {
  op: Op;
  /** The network or use that the layer comes from. */
  from: string;
  h: number;
  w: number;
  c: number;
  /** Width of the filter or window, and its height, which by default is the same. */
  k: number;
  kh: number;
  /** Stride. */
  s: number;
  /** Batch. */
  n: number;
  /** Dilation. */
  d: number;
  /** Depthwise multiplier. */
  m: number;
  groups: number;
  /** Output channels. */
  co: number;
  padding: 'same' | 'valid';
}

export const OPS: readonly Op[] = ['dwconv', 'maxpool', 'conv', 'avgpool'];
const DEFAULTS = { n: 1, d: 1, m: 1, groups: 1, padding: 'same' } as const;
const COUNTS = ['h', 'w', 'c', 'k', 'kh', 's', 'n', 'd', 'm', 'groups', 'co'] as const;
const FIELDS: readonly string[] = ['op', 'from', 'padding', ...COUNTS];

/** Fills in the optional fields of an entry, and refuses one that is malformed. */
export function parseLayer(entry: Partial<Layer>): Layer {
  const layer = { ...DEFAULTS, kh: entry.k, ...entry } as Layer;
  if (layer.op !== 'conv') layer.co = layer.c * layer.m;
  const [fault] = [
    ...Object.keys(entry).filter((field) => !FIELDS.includes(field)),
    ...(OPS.includes(layer.op) ? [] : ['op']),
    ...(typeof layer.from === 'string' ? [] : ['from']),
    ...(['same', 'valid'].includes(layer.padding) ? [] : ['padding']),
    ...COUNTS.filter((field) => !Number.isInteger(layer[field]) || layer[field] < 1),
  ];
  if (fault) throw new TypeError(`bad or missing "${fault}" in layer ${JSON.stringify(entry)}`);
  return layer;
}

export function label(layer: Layer): string {
  const { op, from, n, h, w, c, co, k, kh, s, d, m, groups, padding } = layer;
  return [
    from,
    `${n > 1 ? `${n}x` : ''}${h}x${w}x${c}${op === 'conv' ? `>${co}` : ''}`,
    `${kh}x${k}/${s}`,
    d > 1 && `d${d}`,
    m > 1 && `m${m}`,
    groups > 1 && `g${groups}`,
    padding === 'valid' && padding,
  ]
    .filter(Boolean)
    .join(' ');
}

/** The layers of each operator. A family races in a process or page of its own. */
export const families = (layers: Layer[]): Layer[][] =>
  OPS.map((op) => layers.filter((layer) => layer.op === op)).filter(({ length }) => length > 0);

export const hasFilter = ({ op }: Layer): boolean => op === 'dwconv' || op === 'conv';

export const groupCount = ({ op, c, groups }: Layer): number => (op === 'conv' ? groups : c);

/** The number of input values behind each output value. */
export const taps = (layer: Layer): number => (layer.kh * layer.k * layer.c) / groupCount(layer);

export const fitsWinograd = ({ op, k, kh, s, d, groups }: Layer): boolean =>
  op === 'conv' && (k === 3 || k === 5) && kh === k && s === 1 && d === 1 && groups === 1;

/** The output size and padding along the height or the width. */
export function axis(
  layer: Layer,
  along: 'h' | 'w',
): { outputs: number; before: number; after: number } {
  const { s, d, padding, [along]: size } = layer;
  const span = ((along === 'h' ? layer.kh : layer.k) - 1) * d + 1;
  const outputs = Math.ceil((padding === 'same' ? size : size - span + 1) / s);
  const total = Math.max(0, (outputs - 1) * s + span - size);
  return { outputs, before: Math.floor(total / 2), after: Math.ceil(total / 2) };
}
