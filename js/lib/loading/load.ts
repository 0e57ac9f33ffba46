import { compileShipped } from '#shipped-module';
import { canShareMemory, countCores } from '#spawn';
import { supportedBuilds } from './builds.ts';
import { checkChoice, checkInteger, checkOptions } from '../checks.ts';
import { Engine } from '../engine.ts';
import { instantiate, type Exports } from '../exports.ts';
import { makeInstance } from '../instance.ts';
import { compileModule, loading } from './modules.ts';
import { Pool } from './pool.ts';
import type { Lanewise, LoadOptions } from '../types.ts';

/** LW_MOST_THREADS. */
const MOST_THREADS = 64;
/** Beyond this, cores tend to be slow ones or to share a fast one. */
const MOST_AUTO_THREADS = 8;
const WORKER_TIMEOUT = 10_000;

/** In pages of 64 KiB. The first is INITIAL_MEMORY in src/wasm/modules.cmake. */
const [INITIAL, LARGEST] = [2, 65536];

/** Shared memory reserves its largest size at once, and phones refuse much of that. */
function sharedMemory(): WebAssembly.Memory | undefined {
  for (const maximum of canShareMemory() ? [LARGEST, LARGEST / 4, LARGEST / 16] : []) {
    try {
      return new WebAssembly.Memory({ initial: INITIAL, maximum, shared: true });
    } catch {
      continue;
    }
  }
  return undefined;
}

function checkThreads(threads: unknown = 1): number {
  if (threads === 'auto') return Math.min(countCores(), MOST_AUTO_THREADS);
  return Math.min(checkInteger("threads, unless 'auto',", threads, 1), MOST_THREADS);
}

/** Loads an independent instance, by default of the best build for this engine and processor. */
export async function load(options?: LoadOptions): Promise<Lanewise> {
  const fields = checkOptions('load', options, ['build', 'threads', 'workerTimeout', 'wasm']);
  const { wasm, workerTimeout = WORKER_TIMEOUT } = fields;
  const threads = checkThreads(fields.threads);
  const timeout = checkInteger('workerTimeout', workerTimeout, 1);
  const supported = supportedBuilds();
  const choice = checkChoice('build', fields.build, supported, ' on this engine');
  const builds = choice ? [supported[choice - 1]] : supported;

  const shared = threads > 1 ? sharedMemory() : undefined;
  const { module, build, isShared } = await (wasm === undefined
    ? compileShipped(builds[0], !!shared)
    : compileModule(wasm, builds, !!shared));
  const pool = shared && isShared ? new Pool(shared, threads, timeout) : undefined;
  // The scalar build has no atomics.
  if (pool && (build === 'scalar' || !(await pool.start(module))))
    return load({ build, wasm: options?.wasm });
  return loading(`lanewise-${build}.wasm`, async () => {
    const memory = pool?.memory ?? new WebAssembly.Memory({ initial: INITIAL, maximum: LARGEST });
    const exports: Exports = await instantiate(module, memory, (_, work, context, count) =>
      pool?.parallelFor(exports, work, context, count),
    );
    return makeInstance(new Engine({ exports, memory, pool }), build);
  }).catch((error: unknown) => {
    pool?.stop();
    throw error;
  });
}
