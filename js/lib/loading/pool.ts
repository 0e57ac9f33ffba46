/** The calling thread's side of the workers. */
import { countCores, reportToCollector, spawn } from '#spawn';
import {
  CLOSED,
  CONTEXT,
  CONTROL_WORDS,
  DONE,
  HAS_TRAPPED,
  IS_WAKING,
  PAGES,
  SLEEPERS,
  STACK_BYTES,
  STACKS,
  TICKETS,
  WORK,
} from './control.ts';
import { workerFailed } from '../errors.ts';
import type { Exports } from '../exports.ts';

/** A tenth of a millisecond or so. */
const SPINS = 50_000;
/** In milliseconds. */
const [LONGEST_START, LONGEST_NAP] = [10_000, 20];
/** How many times longer a task may take on a worker's core than on the caller's. */
const SLOWEST_CORE = 8;
const PAGE_BYTES = 1 << 16;

/** A browser's main thread may not sleep. */
function canSleep(control: Int32Array): boolean {
  try {
    return Atomics.wait(control, TICKETS, CLOSED, 0) === 'not-equal';
  } catch {
    return false;
  }
}

export class Pool {
  /** Why the workers can no longer be trusted. */
  failure: string | undefined;
  readonly #control = new Int32Array(new SharedArrayBuffer(4 * CONTROL_WORDS));
  readonly #canSleep = canSleep(this.#control);
  readonly #stops: (() => void)[] = [];
  readonly #spins: number;
  /** A stopped pool may be referenced for long, so it lets go of the memory. */
  #memory: WebAssembly.Memory | undefined;

  /** `timeout` is how many milliseconds a worker may be late with a task. */
  constructor(
    memory: WebAssembly.Memory,
    readonly threads: number,
    private readonly timeout: number,
  ) {
    this.#memory = memory;
    // With more threads than cores, spinning takes the core from a thread that has work.
    this.#spins = threads <= countCores() ? SPINS : 0;
  }

  /**
   * A new instance writes the module's initial data, so this comes before any use of the memory.
   * If it gives a problem the memory must never be used, since a late worker may still do that.
   */
  async start(module: WebAssembly.Module): Promise<string> {
    const memory = this.#memory;
    if (!memory) return 'the pool has stopped';
    const setUp = { module, memory, control: this.#control, spins: this.#spins };
    let timer: ReturnType<typeof setTimeout> | undefined;
    const problem = await new Promise<string>((settle) => {
      timer = setTimeout(settle, LONGEST_START, `it was not ready in ${LONGEST_START} ms`);
      let awaited = this.threads - 1;
      const onAnswer = (answer: string): void => {
        if (answer || --awaited === 0) settle(answer);
      };
      while (this.#stops.length < this.threads - 1) this.#stops.push(spawn(setUp, onAnswer));
    }).catch(String);
    clearTimeout(timer);
    if (problem) this.stop();
    return problem;
  }

  get #pages(): number {
    return (this.#memory?.buffer.byteLength ?? 0) / PAGE_BYTES;
  }

  allocateStacks(exports: Exports): void {
    this.#control[STACKS] = exports.allocate((this.threads - 1) * STACK_BYTES);
    if (!this.#control[STACKS]) this.#fail('there is no memory for the stacks of the workers');
  }

  /** Thread 0 does every task that no worker has begun, so only those under way are waited for. */
  parallelFor(exports: Exports, work: number, context: number, threads: number): void {
    const control = this.#control;
    const pages = this.#pages;
    if (pages > control[PAGES]) reportToCollector(pages - control[PAGES]);
    const start = performance.now();
    control[WORK] = work;
    control[CONTEXT] = context;
    control[PAGES] = pages;
    control[DONE] = 0;
    Atomics.store(control, TICKETS, threads - 1);
    if (Atomics.load(control, SLEEPERS)) {
      control[IS_WAKING] = 1;
      Atomics.notify(control, TICKETS, threads - 1);
      control[IS_WAKING] = 0;
    }
    try {
      exports.work(work, context, 0);
    } catch (error) {
      // The workers are still at the job, so nothing else may be started.
      this.#fail(`the calling thread trapped (${String(error)})`);
    }
    this.#awaitWorkers(threads - 1 - Atomics.exchange(control, TICKETS, 0), start);
    if (control[HAS_TRAPPED]) this.#fail('a worker trapped');
  }

  #awaitWorkers(count: number, start: number): void {
    const control = this.#control;
    for (let looks = this.#spins; looks >= 0; looks--) {
      if (Atomics.load(control, DONE) === count) return;
    }
    let now = performance.now();
    // Each worker has at most one task left, and at least one whole task has run since the start.
    let patience = this.timeout + SLOWEST_CORE * (now - start);
    for (let done; (done = Atomics.load(control, DONE)) < count;) {
      if (patience < 0) this.#fail(`a worker made no progress for ${this.timeout} ms`);
      if (this.#canSleep) Atomics.wait(control, DONE, done, LONGEST_NAP);
      const before = now;
      now = performance.now();
      // A longer gap means that the process was suspended, and the workers with it.
      patience -= Math.min(now - before, LONGEST_NAP);
    }
  }

  /** Throws through the running plan, whose stack and tensors a stalled worker may yet write to. */
  #fail(reason: string): never {
    this.failure = reason;
    this.stop();
    throw workerFailed(reason);
  }

  stop(): void {
    // Browsers are slow to end a worker that never returns to its event loop.
    Atomics.store(this.#control, TICKETS, CLOSED);
    Atomics.notify(this.#control, TICKETS);
    for (const stop of this.#stops.splice(0)) stop();
    const pages = this.#pages;
    this.#memory = undefined;
    if (pages) reportToCollector(pages);
  }
}
