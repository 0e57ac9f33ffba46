import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { WorkerSetUp } from './control.ts';

/** worker.node.ts as text, filled in when the library is bundled, so that no bundler can lose it. */
declare const WORKER_SOURCE: string;

export const countCores = (): number => availableParallelism();

export const obstacleToThreads = (): string | undefined => undefined;

/**
 * Node's garbage collector takes no account of a shared memory's size, so it lets dead ones pile
 * up. It does count an unshared memory, which costs nothing while its pages are untouched.
 */
export function reportToCollector(pages: number): void {
  try {
    new WebAssembly.Memory({ initial: pages });
  } catch {
    // The engine has collected before it refuses.
  }
}

/** Starts a worker, and gives the function that ends it. `settle` is told of any problem. */
export function spawn(setUp: WorkerSetUp, settle: (problem: string) => void): () => void {
  // The program's own flags, such as --input-type or a loader, are not meant for this source.
  const worker = new Worker(WORKER_SOURCE, { eval: true, workerData: setUp, execArgv: [] });
  worker.once('message', settle);
  worker.on('error', (error) => {
    settle(String(error));
  });
  worker.unref();
  return () => void worker.terminate();
}
