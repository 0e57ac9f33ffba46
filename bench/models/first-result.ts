import { watchMemories } from '../wasm-memory.ts';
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

/** Call it once in a process or a page. */
export async function modelStart(
  name: EngineName,
  path: string,
  platform: Platform,
): Promise<ModelStart> {
  const file = await platform.read(path);
  const wasmBytes = watchMemories();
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
  return {
    fromFile,
    fromImport: loaded - start + fromFile,
    wasmBytes: wasmBytes(),
    processBytes: (platform.peakBytes?.() ?? 0) - bytesBefore,
  };
}
