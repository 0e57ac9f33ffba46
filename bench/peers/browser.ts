import type { PeerLoaders } from './loaders.ts';

/** js/web/site.js puts each peer's WebAssembly files in a folder of its name. */
const folderOf = (peer: string): string => new URL(`${peer}/`, import.meta.url).href;

export const BROWSER_PEERS: PeerLoaders = {
  tfjs: async (threads) => (await import('./tfjs.ts')).loadTfjs(folderOf('tfjs'), threads),
  async litert(threads) {
    // In a worker, it would look for its WebAssembly beside the worker's script.
    Object.assign(globalThis, {
      Module: { locateFile: (file: string) => folderOf('litert') + file },
    });
    return (await import('./litert.ts')).loadLitert(folderOf('litert'), threads);
  },
  ort: async (threads) => (await import('./ort.ts')).loadOrt(folderOf('ort'), threads),
};
