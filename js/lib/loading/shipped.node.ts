/** A bundler for servers may get the same entry as Node, and may lose the .wasm files. */
import type { Build } from '../types.ts';
import type { Compiled } from './modules.ts';
import { compileShipped as compileChunk } from './shipped-chunks.ts';
import { compileShipped as compileFile } from './shipped-files.ts';

export const compileShipped = (build: Build, shares: boolean): Promise<Compiled> =>
  compileFile(build, shares).catch((fileError: unknown) =>
    compileChunk(build, shares).catch(() => {
      throw fileError;
    }),
  );
