import type { Peer } from './peer.ts';

export const PEER_NAMES = ['tfjs', 'litert', 'ort'] as const;
export type PeerName = (typeof PEER_NAMES)[number];

/** Each peer is imported by its own loader, so that its start-up can be timed alone. */
export type PeerLoaders = Record<PeerName, (threads?: number) => Promise<Peer>>;

export async function loadPeers(loaders: PeerLoaders, threads = 1): Promise<Peer[]> {
  const peers: Peer[] = [];
  for (const name of PEER_NAMES) peers.push(await loaders[name](threads));
  return peers;
}

/** An app ships its model file, so importing our writers must not count in a peer's start-up. */
export const importWriters = (): Promise<unknown> =>
  Promise.all([import('./onnx-model.ts'), import('./tflite-file.js')]);
