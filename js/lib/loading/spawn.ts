import type { WorkerSetUp } from './control.ts';

export const countCores = (): number => navigator.hardwareConcurrency;

export const canShareMemory = (): boolean => globalThis.crossOriginIsolated;

/** Starts a worker, and gives the function that ends it. */
export function spawn(setUp: WorkerSetUp, settle: (isReady: boolean) => void): () => void {
  // Bundlers find a worker only where it is spelt out like this. Under one that does not, a
  // plainer name could be that of the app's own worker.
  const worker = new Worker(new URL('./worker.lanewise.js', import.meta.url), { type: 'module' });
  worker.onmessage = ({ data }) => {
    settle(data === true);
  };
  worker.onerror = (event) => {
    event.preventDefault();
    settle(false);
  };
  worker.postMessage(setUp);
  return () => {
    worker.terminate();
  };
}
