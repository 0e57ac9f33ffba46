/** For bundlers that leave the .wasm files behind. They do follow an import(). */
import { compileModule, loading, type Compiled } from './modules.ts';
import { compileShipped as compileFile } from './shipped-module.ts';
import type { Build } from '../types.ts';

async function compileEmbedded(build: Build, shares: boolean): Promise<Compiled> {
  const what = `lanewise-${build}.wasm or its copy in embedded-modules.js`;
  const { default: modules } = await loading(what, () => import('./embedded-modules.js'));
  const bytes = Uint8Array.from(atob(modules[build]), (character) => character.charCodeAt(0));
  return compileModule(bytes, [build], shares);
}

export const compileShipped = (build: Build, shares: boolean): Promise<Compiled> =>
  compileFile(build, shares).catch(() => compileEmbedded(build, shares));
