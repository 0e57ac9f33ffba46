import { fitsWinograd, type Layer } from './layer.ts';
import type { Layout } from './problem.ts';

/** A way to run a layer on lanewise. */
export interface Mode {
  form: 'invoke' | 'run' | 'one-call';
  layout: Layout;
  algorithm?: 'direct' | 'winograd';
}

export const MODES = {
  nhwc: { form: 'invoke', layout: 'nhwc' },
  nchw: { form: 'invoke', layout: 'nchw' },
  run: { form: 'run', layout: 'nhwc' },
  call: { form: 'one-call', layout: 'nhwc' },
  direct: { form: 'invoke', layout: 'nhwc', algorithm: 'direct' },
  winograd: { form: 'invoke', layout: 'nhwc', algorithm: 'winograd' },
} satisfies Record<string, Mode>;

export type ModeName = keyof typeof MODES;
export const MODE_NAMES = Object.keys(MODES) as ModeName[];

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
