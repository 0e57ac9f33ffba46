/** The shared words through which the calling thread hands work to its workers. */

/** How many more workers may join the job. A worker that takes ticket n is thread n. */
export const TICKETS = 0;
/** The job: a C function and its argument. */
export const WORK = 1;
export const CONTEXT = 2;
/** How many of the workers that joined are done. */
export const DONE = 3;
export const HAS_TRAPPED = 4;
export const SLEEPERS = 5;
/** The address of the threads' stacks. */
export const STACKS = 6;
/** The size of memory, in pages. */
export const PAGES = 7;
/** Set while the caller is waking workers. */
export const IS_WAKING = 8;
export const CONTROL_WORDS = 9;

/** In TICKETS: there will be no more jobs. */
export const CLOSED = -1;

export const STACK_BYTES = 1 << 16;

/** What a worker is sent. It answers with what went wrong, or with '' once it is ready. */
export interface WorkerSetUp {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  control: Int32Array;
  /** How often to look for a change before sleeping. */
  spins: number;
}
