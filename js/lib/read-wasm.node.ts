import { readFile } from 'node:fs/promises';

export const readWasm = (url: URL): Promise<BufferSource> => readFile(url);
