import { fitsWinograd, type Layer } from './layer.ts';
import type { Layout } from './problem.ts';

/** A way to run a layer on lanewise. */
export interface Mode {
  form: 'invoke' | 'run' | 'one-call';
  layout: Layout;
  /** Half floats race the peers' float32, as none of them computes on halves. */
  isHalf?: boolean;
  algorithm?: 'direct' | 'winograd';
}

export const MODES = {
  nhwc: { form: 'invoke', layout: 'nhwc' },
  nchw: { form: 'invoke', layout: 'nchw' },
  run: { form: 'run', layout: 'nhwc' },
  call: { form: 'one-call', layout: 'nhwc' },
  direct: { form: 'invoke', layout: 'nhwc', algorithm: 'direct' },
  winograd: { form: 'invoke', layout: 'nhwc', algorithm: 'winograd' },
  half: { form: 'invoke', layout: 'nhwc', isHalf: true },
  'run-nchw': { form: 'run', layout: 'nchw' },
  'call-nchw': { form: 'one-call', layout: 'nchw' },
  'half-nchw': { form: 'invoke', layout: 'nchw', isHalf: true },
  'half-run': { form: 'run', layout: 'nhwc', isHalf: true },
  'half-call': { form: 'one-call', layout: 'nchw', isHalf: true },
} satisfies Record<string, Mode>;

export type ModeName = keyof typeof MODES;
export const MODE_NAMES = Object.keys(MODES) as ModeName[];

export const HAS_HALVES = 'Float16Array' in globalThis;

/** The modes that have targets. */
export const DEFAULT_MODES = MODE_NAMES.filter(
  (name) => !name.includes('-') && (HAS_HALVES || name !== 'half'),
);

/** An algorithm is forced only where there is a choice. */
export const applies = (mode: Mode, layer: Layer): boolean =>
  !mode.algorithm || fitsWinograd(layer);

/** How a peer is run: `first` is its set-up plus one call. */
export type PeerMode = 'resident' | 'call' | 'first';

export function peerMode({ form }: Mode, { op }: Layer): PeerMode {
  if (form === 'invoke') return 'resident';
  // One-call conv packs its filter every time.
  return form === 'one-call' && op === 'conv' ? 'first' : 'call';
}
