import { loadFrom } from '../library.ts';
import { importWriters } from '../peers/loaders.ts';
import type { Platform } from '../platform.ts';
import { watchMemories } from '../wasm-memory.ts';
import { withSizesClosed } from './close-sizes.ts';
import { peerEngine, readModel } from './engine.ts';
import type { Format, ModelEngine, ModelSource, PortInfo } from './engine.ts';
import { makeInputs } from './inputs.ts';
import { ourReader } from './ours.ts';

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

interface Starter {
  source: ModelSource;
  /** Known beforehand, so that the inputs are made before the clock starts. */
  ports: readonly PortInfo[];
  /** The URL of our dist/ folder. Without it the peer starts. */
  dist?: string;
}

async function ourEngine(platform: Platform, dist: string, format: Format): Promise<ModelEngine> {
  const [lw, open] = await Promise.all([loadFrom(platform, dist), ourReader(dist, format)]);
  return (file) => open(lw, file);
}

export async function modelStart(platform: Platform, given: Starter): Promise<ModelStart> {
  const { source, ports, dist } = given;
  const inputs = makeInputs(ports, source.feeds, await platform.read(source.photoUrl));
  const { format } = source;
  const original = await readModel(platform, source);
  const file = dist ? original : withSizesClosed(original, format);
  await importWriters();
  const wasmBytes = watchMemories();
  const bytesBefore = platform.peakBytes?.() ?? 0;
  const start = performance.now();
  const open = await (dist ? ourEngine(platform, dist, format) : peerEngine(platform, format));
  const loaded = performance.now();
  await (await open(file)).run(inputs);
  const end = performance.now();
  return {
    fromFile: end - loaded,
    fromImport: end - start,
    wasmBytes: wasmBytes(),
    processBytes: (platform.peakBytes?.() ?? 0) - bytesBefore,
  };
}
