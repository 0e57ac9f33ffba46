import { readFile } from 'node:fs/promises';
import { readWasm as download } from './read-wasm.ts';

export function readWasm(urlOrPath: URL | string): Promise<ArrayBuffer | Uint8Array> {
  const text = String(urlOrPath);
  if (/^(https?|data|blob):/.test(text)) return download(text);
  return readFile(text.startsWith('file:') ? new URL(text) : text);
}
