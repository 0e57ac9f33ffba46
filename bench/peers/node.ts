import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { compileFunction } from 'node:vm';
import type { PeerLoaders } from './loaders.ts';
import type { Peer } from './peer.ts';

function printErrors(line: string): void {
  if (!/^(INFO|WARNING)/.test(line)) console.error(line);
}

/** LiteRT.js expects a web worker, where `importScripts` defines `self.ModuleFactory`. */
function importScripts(path: string): void {
  const source = `${readFileSync(path, 'utf8')}\nreturn ModuleFactory;`;
  const define = compileFunction(source, ['require', '__dirname', '__filename']) as (
    ...scope: unknown[]
  ) => unknown;
  Object.assign(globalThis, {
    ModuleFactory: define(createRequire(path), dirname(path), path),
    Module: { printErr: printErrors },
  });
}

async function loadLitertAsWorker(): Promise<Peer> {
  const { loadLitert } = await import('./litert.ts');
  Object.assign(globalThis, { self: globalThis, importScripts });
  const wasmFolder = new URL('../wasm', import.meta.resolve('@litertjs/core'));
  // Loading warns, with a stack trace, that Node has no WebGPU.
  const { warn } = console;
  console.warn = () => undefined;
  const litert = await loadLitert(fileURLToPath(wasmFolder));
  console.warn = warn;
  // The other engines must not take this process for a worker.
  for (const name of ['self', 'importScripts']) Reflect.deleteProperty(globalThis, name);
  return litert;
}

/** TensorFlow.js turns its threads off in Node, and nothing here gives LiteRT.js workers. */
export const NODE_PEERS: PeerLoaders = {
  tfjs: async () => (await import('./tfjs.ts')).loadTfjs(),
  litert: loadLitertAsWorker,
  ort: async (threads) => (await import('./ort.ts')).loadOrt(undefined, threads),
};
