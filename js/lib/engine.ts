import { arrayClass, kindOf, type ArrayKind } from './arrays.ts';
import { disposed, outOfMemory, workerFailed } from './errors.ts';
import type { Exports } from './exports.ts';
import type { Pool } from './loading/pool.ts';
import type { TensorData } from './types.ts';

const abandoned = new FinalizationRegistry<Pool>((pool) => {
  pool.stop();
});

interface Parts {
  exports: Exports;
  memory: WebAssembly.Memory;
  pool?: Pool;
}

/** One WebAssembly instance: its memory and workers, and the rules for when it may be called. */
export class Engine {
  readonly threads: number;
  #parts: Parts | undefined;
  #words = new Uint32Array();
  #lentViews = 0;

  constructor(parts: Parts) {
    const { exports, pool } = (this.#parts = parts);
    exports._initialize();
    pool?.allocateStacks(exports);
    if (pool) abandoned.register(this, pool);
    this.threads = pool?.threads ?? 1;
  }

  /** Whether it has been disposed of or has failed. */
  get hasEnded(): boolean {
    return !this.#parts || this.#parts.pool?.failure !== undefined;
  }

  get #usable(): Parts {
    if (!this.#parts) throw disposed('lanewise instance');
    const failure = this.#parts.pool?.failure;
    if (failure) throw workerFailed(failure);
    return this.#parts;
  }

  /** For calls that cannot move memory or change what a view shows. */
  get exports(): Exports {
    return this.#usable.exports;
  }

  #refuseInView(): void {
    if (this.#lentViews > 0)
      throw new TypeError('inside a lent view, only ports can be read and written');
  }

  /** For all other calls. */
  enter(): Exports {
    this.#refuseInView();
    return this.exports;
  }

  /** All of memory. Growth empties the previous view, or leaves it short if memory is shared. */
  get words(): Uint32Array<ArrayBuffer> {
    const { memory, pool } = this.#usable;
    const isStale = pool ? this.#words.buffer !== memory.buffer : this.#words.length === 0;
    if (isStale) this.#words = new Uint32Array(memory.buffer);
    return this.#words;
  }

  view(kind: ArrayKind, address: number, length: number): TensorData {
    return new (arrayClass(kind))(this.words.buffer, address, length);
  }

  text(address: number): string {
    const bytes = new Uint8Array(this.words.buffer, address >>> 0);
    return String.fromCharCode(...bytes.subarray(0, bytes.indexOf(0)));
  }

  /** Sets the list of numbers that the next call takes. */
  setList(numbers: readonly number[]): void {
    const { words } = this;
    const at = this.exports.listAddress() >>> 2;
    for (let index = 0; index < numbers.length; index++) words[at + index] = numbers[index];
  }

  /** Gives `use` the address of a copy of the array, or 0 if there is none. */
  withCopy<Result>(
    name: string,
    data: TensorData | undefined,
    use: (address: number) => Result,
  ): Result {
    if (!data) return use(0);
    const exports = this.enter();
    const { length, byteLength } = data;
    const address = byteLength < 2 ** 31 ? exports.allocate(byteLength) >>> 0 : 0;
    if (!address) throw outOfMemory(`out of memory for the ${length} values of ${name}`);
    try {
      if (length > 0) this.view(kindOf(data), address, length).set(data);
      return use(address);
    } finally {
      exports.release(address);
    }
  }

  lend<Result>(view: TensorData, use: (view: TensorData) => Result): Result {
    this.#lentViews++;
    try {
      const result = use(view);
      if (typeof (result as PromiseLike<unknown> | undefined)?.then === 'function') {
        throw new TypeError(
          'a view is lent until its callback returns, so that cannot be a promise',
        );
      }
      return result;
    } finally {
      this.#lentViews--;
    }
  }

  dispose(): void {
    this.#refuseInView();
    this.#parts?.pool?.stop();
    this.#parts = undefined;
    this.#words = new Uint32Array();
  }
}
