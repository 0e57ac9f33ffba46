import type { Layer } from '../layer.ts';
import type { Platform } from '../platform.ts';
import { makeProblem } from '../problem.ts';
import { watchMemories } from '../wasm-memory.ts';
import type { PeerName } from './loaders.ts';

/** Enough that one layer more or less hardly shows. */
const LEAST = { layers: 50, bytes: 32 << 20 };

/** The bytes that a peer keeps for a layer's weights. */
export async function weightBytes(platform: Platform, given: { peer: PeerName; layer: Layer }) {
  const { layer } = given;
  const heapBytes = watchMemories();
  const peer = await platform.peers[given.peer]();
  // With one window for an image, tensors take next to nothing.
  const [h, w] = [layer.kh, layer.k].map((taps) => (taps - 1) * layer.d + 1);
  const setUp = peer.prepare(makeProblem({ ...layer, n: 1, h, w, padding: 'valid' }));
  let layers = 0;

  /** A heap grows in large steps, but it is full just before each. Gives its size then. */
  async function fillHeap(): Promise<number> {
    const size = heapBytes();
    for (; heapBytes() === size; layers++) await (await setUp()).call();
    return size;
  }

  // The first run also makes what all layers share.
  await (await setUp()).call();
  const start = await fillHeap();
  layers = 0;
  let bytes = 0;
  while (layers < LEAST.layers || bytes < LEAST.bytes) bytes = (await fillHeap()) - start;
  return bytes / layers;
}
