import type { PeerLoaders } from './loaders.ts';

/** js/web/site.js puts each peer's WebAssembly files in a folder of its name. */
const folderOf = (peer: string): string => new URL(`${peer}/`, location.href).href;

export const BROWSER_PEERS: PeerLoaders = {
  tfjs: async (threads) => (await import('./tfjs.ts')).loadTfjs(folderOf('tfjs'), threads),
  litert: async (threads) => (await import('./litert.ts')).loadLitert(folderOf('litert'), threads),
  ort: async (threads) => (await import('./ort.ts')).loadOrt(folderOf('ort'), threads),
};
