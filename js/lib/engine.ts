import { arrayClass, type ArrayKind } from './arrays.ts';
import { disposed, outOfMemory, workerFailed } from './errors.ts';
import type { Exports } from './exports.ts';
import type { Pool } from './loading/pool.ts';
import type { AnyData } from './types.ts';
import { Vocabulary } from './vocabulary.ts';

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
  readonly vocabulary: Vocabulary;
  /** The address of a few words for the arguments and results of one call. */
  readonly mailbox: number;
  #parts: Parts | undefined;
  #words = new Uint32Array();
  #lentViews = 0;

  constructor(parts: Parts) {
    const { exports, pool } = (this.#parts = parts);
    exports._initialize();
    pool?.allocateStacks(exports);
    if (pool) abandoned.register(this, pool);
    this.threads = pool?.threads ?? 1;
    this.mailbox = exports.mailbox();
    this.vocabulary = new Vocabulary((list, index, choice) => {
      const name = this.exports.vocabulary(list, index, choice);
      return name ? this.text(name) : undefined;
    });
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

  view(kind: ArrayKind, address: number, length: number): AnyData {
    return new (arrayClass(kind))(this.words.buffer, address, length);
  }

  text(address: number): string {
    const bytes = new Uint8Array(this.words.buffer, address >>> 0);
    return String.fromCharCode(...bytes.subarray(0, bytes.indexOf(0)));
  }

  /** `what` is for the message if memory is short. */
  allocate(bytes: number, what: string): number {
    const address = bytes < 2 ** 32 ? this.enter().allocate(bytes) >>> 0 : 0;
    if (!address) throw outOfMemory(`out of memory for ${what}`);
    return address;
  }

  lend<Result>(view: AnyData, use: (view: AnyData) => Result): Result {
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
