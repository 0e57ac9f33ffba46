import type { Peer } from './peer.ts';

export const PEER_NAMES = ['tfjs', 'litert', 'ort'] as const;
export type PeerName = (typeof PEER_NAMES)[number];

/** Each peer is imported by its own loader, so that its start-up can be timed alone. */
export type PeerLoaders = Record<PeerName, () => Promise<Peer>>;

export async function loadPeers(loaders: PeerLoaders): Promise<Peer[]> {
  const peers: Peer[] = [];
  for (const name of PEER_NAMES) peers.push(await loaders[name]());
  return peers;
}
