/** Compiles the package's WebAssembly modules, wherever they come from. */
import { readWasm } from '#read-wasm';
import { wrongType } from './errors.ts';
import type { Build } from './types.ts';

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

/** `source` is a URL, a path, bytes or a module. Tags tell which, as they hold across realms. */
export function compileModule(source: unknown, builds: readonly Build[]): Promise<Compiled> {
  const kind = Object.prototype.toString.call(source).slice(8, -1);
  if (kind === 'String' || kind === 'URL') {
    const location = String(source);
    const read = async () => WebAssembly.compile(await readWasm(location));
    return compileAs(builds, location.slice(0, 300), read);
  }
  if (kind === 'WebAssembly.Module') {
    const given = () => Promise.resolve(source as WebAssembly.Module);
    return compileAs(builds, 'the module given as wasm', given);
  }
  const isView = ArrayBuffer.isView(source);
  if (!isView && !kind.endsWith('ArrayBuffer')) {
    throw wrongType('wasm', source, 'a URL, bytes or a WebAssembly.Module');
  }
  // Engines compile from neither a DataView nor shared memory, hence the copy.
  const bytes = isView
    ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
    : new Uint8Array(source as ArrayBuffer);
  return compileAs(builds, 'the bytes given as wasm', () => WebAssembly.compile(bytes.slice()));
}
