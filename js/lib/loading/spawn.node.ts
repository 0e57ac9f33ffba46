import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { WorkerSetUp } from './control.ts';

export const countCores = (): number => availableParallelism();

export const canShareMemory = (): boolean => true;

/** Starts a worker, and gives the function that ends it. */
export function spawn(setUp: WorkerSetUp, settle: (isReady: boolean) => void): () => void {
  // The program's own flags, such as --input-type or a loader, are not meant for this file.
  const worker = new Worker(new URL('./worker.node.js', import.meta.url), {
    workerData: setUp,
    execArgv: [],
  });
  worker.once('message', (isReady) => {
    settle(isReady === true);
  });
  worker.on('error', () => {
    settle(false);
  });
  worker.unref();
  return () => void worker.terminate();
}
