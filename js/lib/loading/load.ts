import { compileShipped } from '#shipped';
import { countCores, obstacleToThreads } from '#spawn';
import { checkChoice, checkInteger, checkOptions } from '../checks.ts';
import { Engine } from '../engine.ts';
import { instantiate, type Exports } from '../exports.ts';
import { makeInstance } from '../instance.ts';
import type { Lanewise, LoadOptions } from '../types.ts';
import { BUILDS, supportedBuilds } from './builds.ts';
import { compileModule, isModule, loading, type Compiled } from './modules.ts';
import { Pool } from './pool.ts';

/** LW_MOST_THREADS. */
const MOST_THREADS = 64;
/** Beyond this, cores tend to be slow ones or to share a fast one. */
const MOST_AUTO_THREADS = 8;
const WORKER_TIMEOUT = 10_000;

/** In pages of 64 KiB. The first is INITIAL_MEMORY in src/wasm/modules.cmake. */
const [INITIAL, LARGEST] = [2, 65536];

/** Compiles the module that the options name, for shared memory or not. */
type Compile = (shares: boolean) => Promise<Compiled>;

interface Threaded {
  compiled: Compiled;
  memory: WebAssembly.Memory;
  pool: Pool;
}

/** Shared memory reserves its largest size at once, and phones refuse much of that. */
function sharedMemory(): WebAssembly.Memory | undefined {
  for (const maximum of [LARGEST, LARGEST / 4, LARGEST / 16]) {
    try {
      return new WebAssembly.Memory({ initial: INITIAL, maximum, shared: true });
    } catch {
      continue;
    }
  }
  return undefined;
}

/** Gives running workers, or the reason that there can be none. */
async function startThreads(
  compile: Compile,
  threads: number,
  timeout: number,
): Promise<Threaded | string> {
  const obstacle = obstacleToThreads();
  if (obstacle) return obstacle;
  const memory = sharedMemory();
  if (!memory) return 'the engine refused even 256 MiB of shared memory';
  const compiled = await compile(true);
  if (compiled.build === 'scalar') return 'the scalar build has no atomics';
  const pool = new Pool(memory, threads, timeout);
  const problem = await pool.start(compiled.module);
  return problem ? `a worker could not start: ${problem}` : { compiled, memory, pool };
}

async function createInstance(
  { module, build }: Compiled,
  threaded: Threaded | undefined,
  whyFewerThreads: string | undefined,
): Promise<Lanewise> {
  const pool = threaded?.pool;
  return loading(`lanewise-${build}.wasm`, async () => {
    const memory =
      threaded?.memory ?? new WebAssembly.Memory({ initial: INITIAL, maximum: LARGEST });
    const exports: Exports = await instantiate(module, memory, (_, work, context, count) =>
      pool?.parallelFor(exports, work, context, count),
    );
    const instance = makeInstance(new Engine({ exports, memory, pool }), build);
    return Object.assign(instance, { whyFewerThreads });
  }).catch((error: unknown) => {
    pool?.stop();
    throw error;
  });
}

function checkThreads(threads: unknown = 1): number {
  if (threads === 'auto') return Math.min(countCores(), MOST_AUTO_THREADS);
  return checkInteger("threads, unless 'auto',", threads, 1);
}

function chooseModule(wasm: unknown, build: unknown): Compile {
  // The engine has accepted a compiled module already, and may forbid compiling a probe.
  const runnable = isModule(wasm) ? BUILDS : supportedBuilds();
  const choice = checkChoice('build', build, runnable, ' on this engine');
  const builds = choice ? [runnable[choice - 1]] : runnable;
  return (shares) =>
    wasm === undefined ? compileShipped(builds[0], shares) : compileModule(wasm, builds, shares);
}

/** Loads an independent instance, by default of the best build for this engine and processor. */
export async function load(options?: LoadOptions): Promise<Lanewise> {
  const fields = checkOptions('load', options, ['build', 'threads', 'workerTimeout', 'wasm']);
  const { wasm, workerTimeout = WORKER_TIMEOUT } = fields;
  const threads = checkThreads(fields.threads);
  const timeout = checkInteger('workerTimeout', workerTimeout, 1);
  const compile = chooseModule(wasm, fields.build);
  const onOneThread = async (why?: string) => createInstance(await compile(false), undefined, why);

  if (threads === 1) return onOneThread();
  if (isModule(wasm)) return onOneThread('wasm is a module compiled for unshared memory');
  const threaded = await startThreads(compile, Math.min(threads, MOST_THREADS), timeout);
  if (typeof threaded === 'string') return onOneThread(threaded);
  const why = threads > MOST_THREADS ? `an instance has at most ${MOST_THREADS}` : undefined;
  return createInstance(threaded.compiled, threaded, why);
}
