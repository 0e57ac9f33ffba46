import { noiseFor } from './data.ts';
import type { ModelEngine, Platform } from './engine.ts';

const ENGINES = {
  async litert(platform: Platform): Promise<ModelEngine> {
    await platform.loadLitert();
    return (await import('./litert.ts')).litertModel;
  },
  async lanewise(): Promise<ModelEngine> {
    const [{ load }, { ourModel }] = await Promise.all([import('lanewise'), import('./ours.ts')]);
    const lw = await load();
    return (file) => ourModel(lw, file);
  },
};

export type EngineName = keyof typeof ENGINES;

export interface ModelStart {
  /** Milliseconds to the first result, with the engine loaded but not yet used. */
  fromFile: number;
  /** The same, with the time to import and load the engine. */
  fromImport: number;
  /** The size of WebAssembly memory, which never shrinks. */
  wasmBytes: number;
  /** How far the process's peak memory rose. It is 0 in a page. */
  processBytes: number;
}

/** Neither engine shows its memory, so this collects every one that a module imports or exports. */
function watchMemories(): WebAssembly.Memory[] {
  const memories: WebAssembly.Memory[] = [];
  type Made = WebAssembly.Instance | WebAssembly.WebAssemblyInstantiatedSource;
  for (const name of ['instantiate', 'instantiateStreaming'] as const) {
    const instantiate = WebAssembly[name] as (...given: unknown[]) => Promise<Made>;
    Reflect.set(WebAssembly, name, async (...given: unknown[]) => {
      const made = await instantiate(...given);
      const { exports } = 'instance' in made ? made.instance : made;
      const imported = (given[1] as { env?: WebAssembly.ModuleImports } | undefined)?.env?.memory;
      const found = new Set([imported, ...Object.values(exports)]);
      memories.push(...[...found].filter((it) => it instanceof WebAssembly.Memory));
      return made;
    });
  }
  return memories;
}

/** Call it once in a process or a page. */
export async function modelStart(
  name: EngineName,
  path: string,
  platform: Platform,
): Promise<ModelStart> {
  const file = await platform.read(path);
  const memories = watchMemories();
  const bytesBefore = platform.peakBytes?.() ?? 0;
  const start = performance.now();
  const compile = await ENGINES[name](platform);
  const loaded = performance.now();
  const model = await compile(file);
  const compiled = performance.now();
  const inputs = noiseFor(model);
  const ready = performance.now();
  await model.run(inputs);
  const fromFile = compiled - loaded + (performance.now() - ready);
  if (memories.length === 0) throw new Error(`the memory of ${name} was not found`);
  return {
    fromFile,
    fromImport: loaded - start + fromFile,
    wasmBytes: memories.reduce((sum, { buffer }) => sum + buffer.byteLength, 0),
    processBytes: (platform.peakBytes?.() ?? 0) - bytesBefore,
  };
}
