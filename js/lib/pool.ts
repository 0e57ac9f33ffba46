/** The calling thread's side of the workers. */
import { countCores, spawn } from '#spawn';
import {
  CONTEXT,
  CONTROL_WORDS,
  DONE,
  HAS_TRAPPED,
  PAGES,
  SLEEPERS,
  STACK_BYTES,
  STACKS,
  TICKETS,
  WORK,
  type WorkerSetUp,
} from './control.ts';
import type { Exports } from './exports.ts';

/** A tenth of a millisecond or so. */
const SPINS = 50_000;
const PAGE_BYTES = 1 << 16;

/** A browser's main thread may not sleep. */
function canSleep(control: Int32Array): boolean {
  try {
    return Atomics.wait(control, TICKETS, -1, 0) === 'not-equal';
  } catch {
    return false;
  }
}

/** Gives the function that ends a worker once it is ready, or nothing if it cannot be had. */
async function startWorker(setUp: WorkerSetUp, timeout: number): Promise<(() => void)[]> {
  let stop = (): void => undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const isReady = await new Promise((settle) => {
    timer = setTimeout(settle, timeout);
    stop = spawn(setUp, settle);
  }).catch(() => false);
  clearTimeout(timer);
  if (!isReady) stop();
  return isReady ? [stop] : [];
}

export class Pool {
  /** Why the workers can no longer be trusted. */
  failure: string | undefined;
  readonly #control = new Int32Array(new SharedArrayBuffer(4 * CONTROL_WORDS));
  readonly #canSleep = canSleep(this.#control);
  #stops: (() => void)[] = [];
  #spins = 0;

  /** `timeout` is how many milliseconds a worker may take to start, or to finish its last task. */
  constructor(
    private readonly memory: WebAssembly.Memory,
    private readonly timeout: number,
  ) {}

  get threads(): number {
    return this.#stops.length + 1;
  }

  /** A new instance writes the module's initial data, so this comes before any use of the memory. */
  async start(module: WebAssembly.Module, threads: number): Promise<void> {
    // With more threads than cores, spinning takes the core from a thread that has work.
    this.#spins = threads <= countCores() ? SPINS : 0;
    const setUp = { module, memory: this.memory, control: this.#control, spins: this.#spins };
    const started = Array.from({ length: threads - 1 }, () => startWorker(setUp, this.timeout));
    this.#stops = (await Promise.all(started)).flat();
  }

  allocateStacks(exports: Exports): void {
    this.#control[STACKS] = exports.allocate(this.#stops.length * STACK_BYTES);
  }

  /** Thread 0 does every task that no worker has begun, so only those under way are waited for. */
  parallelFor(exports: Exports, work: number, context: number, threads: number): void {
    if (this.failure) return;
    const control = this.#control;
    control[WORK] = work;
    control[CONTEXT] = context;
    control[PAGES] = this.memory.buffer.byteLength / PAGE_BYTES;
    control[DONE] = 0;
    Atomics.store(control, TICKETS, threads - 1);
    if (Atomics.load(control, SLEEPERS)) Atomics.notify(control, TICKETS, threads - 1);
    exports.work(work, context, 0);
    this.#awaitWorkers(threads - 1 - Atomics.exchange(control, TICKETS, 0));
    if (control[HAS_TRAPPED]) this.failure = 'a worker trapped';
    if (this.failure) this.stop();
  }

  #awaitWorkers(count: number): void {
    let deadline = 0;
    for (
      let looks = 0, done;
      (done = Atomics.load(this.#control, DONE)) < count && !this.failure;
      looks++
    ) {
      if (looks < this.#spins) continue;
      deadline ||= performance.now() + this.timeout;
      if (this.#canSleep) Atomics.wait(this.#control, DONE, done, deadline - performance.now());
      // A timeout counts only if the worker has still not finished.
      if (performance.now() > deadline && Atomics.load(this.#control, DONE) < count) {
        this.failure = `a worker made no progress for ${this.timeout} ms`;
      }
    }
  }

  stop(): void {
    for (const stop of this.#stops.splice(0)) stop();
  }
}
