/** FlatBuffers tables that cannot read outside their file. */
import { ByteBuffer } from 'flatbuffers';
import { invalid } from './refusals.ts';

const MOST_REREADS = 4;
const LONGEST_TEXT = 4096;
const DECODER = new TextDecoder();

/** The library reads zeros past the end. All its look-ups go through the reads checked here. */
export class CheckedBuffer extends ByteBuffer {
  #spent = 0;

  /** Tables can share a list or a name, so the work of reading them is tied to the file's size. */
  spend(bytes: number): void {
    if ((this.#spent += bytes) <= MOST_REREADS * this.capacity() + 2 ** 20) return;
    throw invalid('the file is corrupt: its tables list far more than it holds');
  }

  #check(at: number, length: number): number {
    if (at >= 0 && length >= 0 && at + length <= this.capacity()) return at;
    const where = `it points outside its own ${this.capacity()} bytes`;
    throw invalid(`the file is truncated or corrupt: ${where}`);
  }

  range(at: number, length: number): Uint8Array {
    return this.bytes().subarray(this.#check(at, length), at + length);
  }

  text(at: number, length: number): string {
    // The copy is for browsers, which do not decode shared memory.
    const bytes = this.range(at, length).slice(0, LONGEST_TEXT);
    this.spend(bytes.length);
    return DECODER.decode(bytes);
  }

  override readUint8(at: number): number {
    return super.readUint8(this.#check(at, 1));
  }

  override readUint16(at: number): number {
    return super.readUint16(this.#check(at, 2));
  }

  override readInt32(at: number): number {
    return super.readInt32(this.#check(at, 4));
  }
}

/** A field is named by its slot: its position, from 0, in the schema's table. */
export class Table {
  /** Without `at`, the table is absent and every field has its default. */
  constructor(
    readonly file: CheckedBuffer,
    readonly at?: number,
  ) {}

  #field<Result>(slot: number, absent: Result, read: (at: number) => Result): Result {
    if (this.at === undefined) return absent;
    const offset = this.file.__offset(this.at, 4 + 2 * slot);
    return offset ? read(this.at + offset) : absent;
  }

  byte(slot: number, absent = 0): number {
    return this.#field(slot, absent, (at) => this.file.readUint8(at));
  }

  int(slot: number, absent = 0): number {
    return this.#field(slot, absent, (at) => this.file.readInt32(at));
  }

  long(slot: number): number {
    return this.#field(slot, 0, (at) => Number(this.file.readUint64(at)));
  }

  float(slot: number): number {
    return this.#field(slot, 0, (at) => this.file.readFloat32(at));
  }

  table(slot: number): Table {
    return new Table(
      this.file,
      this.#field(slot, undefined, (at) => this.file.__indirect(at)),
    );
  }

  /** A view of a vector whose items are `width` bytes each. */
  bytes(slot: number, width = 1): Uint8Array {
    const { file } = this;
    return this.#field(slot, file.range(0, 0), (at) =>
      file.range(file.__vector(at), file.__vector_len(at) * width),
    );
  }

  text(slot: number): string {
    const { file } = this;
    return this.#field(slot, '', (at) => file.text(file.__vector(at), file.__vector_len(at)));
  }

  #list<Item>(slot: number, what: string, most: number, read: (at: number) => Item): Item[] {
    return this.#field(slot, [], (at) => {
      const [first, length] = [this.file.__vector(at), this.bytes(slot, 4).length / 4];
      if (length > most) throw invalid(`it lists ${length} ${what}, past the limit of ${most}`);
      this.file.spend(4 * length);
      const items = [];
      for (let index = 0; index < length; index++) items.push(read(first + 4 * index));
      return items;
    });
  }

  ints(slot: number, what: string, most: number): number[] {
    return this.#list(slot, what, most, (at) => this.file.readInt32(at));
  }

  tables(slot: number, what: string, most: number): Table[] {
    return this.#list(slot, what, most, (at) => new Table(this.file, this.file.__indirect(at)));
  }
}
