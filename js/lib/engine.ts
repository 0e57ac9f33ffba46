import { arrayClass, kindOf, type ArrayKind } from './arrays.ts';
import { disposed, outOfMemory } from './errors.ts';
import type { Exports } from './exports.ts';
import type { TensorData } from './types.ts';

/** One WebAssembly instance: its memory, and the rules for when it may be called. */
export class Engine {
  #exports: Exports | undefined;
  #words = new Uint32Array();
  #lentViews = 0;

  constructor(exports: Exports) {
    exports._initialize();
    this.#exports = exports;
  }

  get isDisposed(): boolean {
    return !this.#exports;
  }

  /** For calls that cannot move memory or change what a view shows. */
  get exports(): Exports {
    if (!this.#exports) throw disposed('lanewise instance');
    return this.#exports;
  }

  /** For all other calls. */
  enter(): Exports {
    if (this.#lentViews > 0) {
      throw new TypeError('inside a lent view, only ports can be read and written');
    }
    return this.exports;
  }

  /** All of memory. Growth empties the previous view. */
  get words(): Uint32Array<ArrayBuffer> {
    if (this.#words.length === 0) this.#words = new Uint32Array(this.exports.memory.buffer);
    return this.#words;
  }

  view(kind: ArrayKind, address: number, length: number): TensorData {
    return new (arrayClass(kind))(this.words.buffer, address, length);
  }

  text(address: number): string {
    const bytes = new Uint8Array(this.words.buffer, address >>> 0);
    return String.fromCharCode(...bytes.subarray(0, bytes.indexOf(0)));
  }

  /** Copies an array into memory that the caller releases. */
  copyIn(name: string, data: TensorData): number {
    const address = data.byteLength < 2 ** 31 ? this.enter().allocate(data.byteLength) >>> 0 : 0;
    if (!address)
      throw outOfMemory(`out of memory for the ${String(data.length)} values of ${name}`);
    if (data.length > 0) this.view(kindOf(data), address, data.length).set(data);
    return address;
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
    if (this.isDisposed) return;
    this.enter();
    this.#exports = undefined;
    this.#words = new Uint32Array();
  }
}
