/** The numbers that C gives to names. They are read from the module, so that there is one list. */
import type { DataType } from './types.ts';

/** Gives a name from lw_bind_vocabulary, or undefined past the end of a list. */
type Reader = (list: number, index: number, choice: number) => string | undefined;

/** As lw_vocabulary_list numbers them. */
const [OPERATORS, PASSES, ATTRIBUTES, FORMS, CHOICES] = [0, 1, 2, 3, 4];

export interface Attribute {
  id: number;
  isFloat: boolean;
  /** The names of its values, if they have any. */
  choices: readonly string[];
}

function listOf(nameAt: (index: number) => string | undefined): string[] {
  const names = [];
  for (let name; (name = nameAt(names.length)) !== undefined;) names.push(name);
  return names;
}

export function numberOf(names: readonly string[], name: string): number {
  const index = names.indexOf(name);
  if (index < 0) throw new RangeError(`this build of lanewise knows no '${name}'`);
  return index;
}

/** Each list is read when it is first needed, since a page that runs one layer needs few. */
export class Vocabulary {
  readonly #lists: (string[] | undefined)[] = [];
  readonly #operators = new Map<string, number>();
  readonly #attributes = new Map<string, Attribute>();
  #dtypes: readonly string[] | undefined;
  #layouts: readonly string[] | undefined;

  constructor(private readonly read: Reader) {}

  #list(list: number): readonly string[] {
    return (this.#lists[list] ??= listOf((index) => this.read(list, index, 0)));
  }

  get passes(): readonly string[] {
    return this.#list(PASSES);
  }

  operator(name: string): number {
    let kind = this.#operators.get(name);
    if (kind === undefined)
      this.#operators.set(name, (kind = numberOf(this.#list(OPERATORS), name)));
    return kind;
  }

  attribute(name: string): Attribute {
    let attribute = this.#attributes.get(name);
    if (!attribute) {
      const id = numberOf(this.#list(ATTRIBUTES), name);
      const choices = listOf((choice) => this.read(CHOICES, id, choice));
      attribute = { id, isFloat: this.read(FORMS, id, 0) === 'floats', choices };
      this.#attributes.set(name, attribute);
    }
    return attribute;
  }

  get dtypes(): readonly string[] {
    return (this.#dtypes ??= this.attribute('dtype').choices);
  }

  get layouts(): readonly string[] {
    return (this.#layouts ??= this.attribute('layout').choices);
  }

  dtype(name: DataType): number {
    return numberOf(this.dtypes, name);
  }
}
