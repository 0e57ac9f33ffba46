/** A node's attributes. An operator takes out those it knows, and any that are left are refused. */
import type { AttributeProto, GraphProto, TensorProto } from './protos.ts';
import { invalid, quote } from './refusals.ts';
import { FLOAT, INT64 } from './types.ts';

/** AttributeProto.AttributeType */
const TYPES = { float: 1, int: 2, string: 3, tensor: 4, graph: 5, floats: 6, ints: 7, strings: 8 };

/** The attributes that give a Constant node plain numbers, with the field that holds them. */
const LISTED_VALUES = [
  { name: 'value_float', type: FLOAT, kind: 'float', field: 2 },
  { name: 'value_floats', type: FLOAT, kind: 'floats', field: 7 },
  { name: 'value_int', type: INT64, kind: 'int', field: 3 },
  { name: 'value_ints', type: INT64, kind: 'ints', field: 8 },
] as const;

export class Attributes {
  constructor(
    /** For messages. */
    readonly label: string,
    private readonly untaken: Map<string, AttributeProto>,
  ) {}

  #take(name: string, type: keyof typeof TYPES): AttributeProto | undefined {
    const attribute = this.untaken.get(name);
    if (!attribute) return undefined;
    this.untaken.delete(name);
    const itemType = type === 'strings' ? 'string' : 'number';
    const hasOthers = attribute.list.some((item) => typeof item !== itemType);
    if (attribute.type === TYPES[type] && !hasOthers) return attribute;
    throw invalid(`the attribute ${quote(name)} of ${this.label} is not of type ${type}`);
  }

  /** Throws. For an attribute that is required. */
  missing(name: string): never {
    throw invalid(`${this.label} lacks its attribute ${quote(name)}`);
  }

  has(name: string): boolean {
    return this.untaken.has(name);
  }

  /** Without a default, these two are required. */
  int(name: string, absent?: number): number {
    const value = this.#take(name, 'int')?.number ?? absent ?? this.missing(name);
    return Math.trunc(value) || 0;
  }

  float(name: string, absent?: number): number {
    return this.#take(name, 'float')?.number ?? absent ?? this.missing(name);
  }

  flag(name: string, absent = 0): boolean {
    return this.int(name, absent) !== 0;
  }

  ints(name: string): readonly number[] | undefined {
    return this.#take(name, 'ints')?.list as number[] | undefined;
  }

  floats(name: string): readonly number[] | undefined {
    return this.#take(name, 'floats')?.list as number[] | undefined;
  }

  text(name: string): string | undefined {
    return this.#take(name, 'string')?.text;
  }

  texts(name: string): readonly string[] | undefined {
    return this.#take(name, 'strings')?.list as string[] | undefined;
  }

  /** What `meanings` has for a text. Its first entry is the default. */
  choice<Meaning>(name: string, meanings: Readonly<Record<string, Meaning>>): Meaning {
    const text = this.text(name) || Object.keys(meanings)[0];
    if (Object.hasOwn(meanings, text)) return meanings[text];
    throw invalid(`the attribute ${quote(name)} of ${this.label} cannot be ${quote(text)}`);
  }

  graph(name: string): GraphProto {
    return this.#take(name, 'graph')?.graph ?? this.missing(name);
  }

  /** The attribute `value`, in whichever form it has. */
  value(): TensorProto | undefined {
    for (const { name, type, kind, field } of LISTED_VALUES) {
      const attribute = this.#take(name, kind);
      if (!attribute) continue;
      const { start, end, list } = attribute;
      const dims = kind.endsWith('s') ? [list.length] : [];
      // A writer may leave out a zero.
      const isZero = dims.length === 0 && Object.is(attribute.number, 0);
      const raw = isZero ? new Uint8Array(type === FLOAT ? 4 : 8) : undefined;
      return { start, end, name, type, dims, field, raw };
    }
    return this.#take('value', 'tensor')?.tensor;
  }

  /** For those that change nothing here. */
  ignore(...names: string[]): void {
    for (const name of names) this.untaken.delete(name);
  }

  /** Gives the names of those that nobody took, and forgets them, since they may hold the file. */
  takeRest(): string[] {
    const names = [...this.untaken.keys()];
    this.untaken.clear();
    return names;
  }
}
