/** Compiles the package's WebAssembly modules, wherever they come from. */
import { readWasm } from '#read-wasm';
import { classOf, wrongType } from '../errors.ts';
import type { Build } from '../types.ts';

/** The package's version, filled in when the library is bundled. */
declare const VERSION: string;

export interface Compiled {
  module: WebAssembly.Module;
  build: Build;
}

/** Runs a step of loading, so that its failure names what was being loaded. */
export async function loading<Result>(what: string, step: () => Promise<Result>): Promise<Result> {
  try {
    return await step();
  } catch (cause) {
    const reason = (cause as Error).message;
    throw new Error(`lanewise could not load ${what}: ${reason}`, { cause });
  }
}

/** Compiles `source`, and refuses a module that is not this version's, of one of the `builds`. */
function compileAs(
  builds: readonly Build[],
  what: string,
  source: () => Promise<WebAssembly.Module>,
): Promise<Compiled> {
  return loading(what, async () => {
    const module = await source();
    const build = builds.find(
      (name) => WebAssembly.Module.customSections(module, `lanewise ${VERSION} ${name}`).length,
    );
    if (!build) throw new Error(`it is not version ${VERSION}'s ${builds.join(' or ')} module`);
    return { module, build };
  });
}

/** Modules import a memory with a maximum: the name, the kind (2) and the flags (1). */
const MEMORY_IMPORT = '\x06memory\x02\x01';

/** One flag in that import is all that a module for shared memory differs by, so none is shipped. */
function compileBytes(
  bytes: Uint8Array<ArrayBuffer>,
  isShared: boolean,
): Promise<WebAssembly.Module> {
  const at = isShared ? String.fromCharCode(...bytes.subarray(0, 4096)).indexOf(MEMORY_IMPORT) : -1;
  if (at >= 0) bytes[at + MEMORY_IMPORT.length - 1] |= 2;
  return WebAssembly.compile(bytes);
}

export const compileBase64 = (text: string, build: Build, shares: boolean): Promise<Compiled> =>
  compileAs([build], `lanewise-${build}.base64.js`, () => {
    const characters = atob(text);
    // Several times as fast as Uint8Array.from.
    const bytes = new Uint8Array(characters.length);
    for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
    return compileBytes(bytes, shares);
  });

export const isModule = (source: unknown): boolean => classOf(source) === 'WebAssembly.Module';

/** `source` is a URL, a path, bytes or a module. It may be of another realm. */
export function compileModule(
  source: unknown,
  builds: readonly Build[],
  shares: boolean,
): Promise<Compiled> {
  const kind = classOf(source);
  if (kind === 'String' || kind === 'URL') {
    const location = String(source);
    const read = async () => compileBytes(new Uint8Array(await readWasm(location)), shares);
    return compileAs(builds, location.slice(0, 300), read);
  }
  if (isModule(source)) {
    return compileAs(builds, 'the module given as wasm', () =>
      Promise.resolve(source as WebAssembly.Module),
    );
  }
  const isView = ArrayBuffer.isView(source);
  if (!isView && !kind.endsWith('ArrayBuffer')) {
    throw wrongType('wasm', source, 'a URL, bytes or a WebAssembly.Module');
  }
  // Engines compile from neither a DataView nor shared memory, hence the copy.
  const bytes = isView
    ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
    : new Uint8Array(source as ArrayBuffer);
  return compileAs(builds, 'the bytes given as wasm', () => compileBytes(bytes.slice(), shares));
}
