import type { WorkerSetUp } from './control.ts';

const NO_FILE = 'worker.lanewise.js is missing, forbidden or of another version';

/** A bundle for pages may be run in Node 20, which has no navigator and so names no limit. */
export const countCores = (): number =>
  typeof navigator === 'undefined' ? Infinity : navigator.hardwareConcurrency;

/** Why there can be no threads here, if that is so. */
export function obstacleToThreads(): string | undefined {
  if (typeof Worker === 'undefined') return 'this is a bundle for browsers, and there is no Worker';
  return globalThis.crossOriginIsolated ? undefined : 'the page is not cross-origin isolated';
}

/** Browsers collect dead shared memories unprompted. */
export const reportToCollector: (pages: number) => void = () => undefined;

/** Starts a worker, and gives the function that ends it. `settle` is told of any problem. */
export function spawn(setUp: WorkerSetUp, settle: (problem: string) => void): () => void {
  // Bundlers find a worker only where it is spelt out like this. Under one that does not, a
  // plainer name could be that of the app's own worker.
  const worker = new Worker(new URL('./worker.lanewise.js', import.meta.url), { type: 'module' });
  worker.onmessage = ({ data }: MessageEvent<unknown>) => {
    settle(typeof data === 'string' ? data : NO_FILE);
  };
  worker.onerror = (event) => {
    event.preventDefault();
    settle(NO_FILE);
  };
  worker.postMessage(setUp);
  return () => {
    worker.terminate();
  };
}
