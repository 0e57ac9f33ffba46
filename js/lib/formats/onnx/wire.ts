/** Protocol buffers, with the checks of bounds and types that pbf leaves to its caller. */
import { PbfReader } from 'pbf';
import { invalid } from './refusals.ts';

/** A field's key is eight times its number, plus one of these. */
export const VARINT = 0;
export const FIXED64 = 1;
export const BYTES = 2;
export const FIXED32 = 5;

export const damaged = (): RangeError => invalid('the file is truncated or damaged');

export class Wire extends PbfReader {
  /** Starts on a nested message or a packed list, and gives its end. */
  enter(): number {
    const end = this.readVarint() + this.pos;
    if (end > this.length) throw damaged();
    return end;
  }

  /** The next field's key, or 0 at `end`. A field that is not read is skipped. */
  nextKey(end: number): number {
    const field = this.nextField(end);
    if (field ? this.pos >= end : this.pos !== end) throw damaged();
    return field && 8 * field + this.type;
  }

  /** Calls `read` for each item of a repeated field of numbers, be it packed or not. */
  readEach(read: () => void): void {
    const end = this.type === BYTES ? this.enter() : this.pos + 1;
    while (this.pos < end) read();
  }

  /** pbf rounds to 53 bits. */
  readInt64(): bigint {
    const start = this.pos;
    const rounded = this.readVarint(true);
    if (Number.isSafeInteger(rounded)) return BigInt(rounded);
    const groups = this.buf.subarray(start, this.pos);
    return groups.reduceRight((sum, group) => (sum << 7n) | BigInt(group & 0x7f), 0n);
  }
}

/** Gives pbf's own errors a code. */
export function decoding<Result>(decode: () => Result): Result {
  try {
    return decode();
  } catch (error) {
    if ('code' in (error as Error)) throw error;
    throw damaged();
  }
}
