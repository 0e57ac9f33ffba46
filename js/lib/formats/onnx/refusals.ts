import { invalidModel } from '../../errors.ts';

export const invalid = (reason: string): RangeError => invalidModel('ONNX', reason);

/** A name from the file, cut to a length that suits a message. */
export const quote = (name: string): string =>
  `'${name.length > 80 ? `${name.slice(0, 80)}...` : name}'`;

/** How deep graphs and calls of functions may be nested. */
const MOST_DEPTH = 64;

export function checkDepth(depth: number): void {
  if (depth > MOST_DEPTH)
    throw invalid(`its graphs or functions are nested over ${MOST_DEPTH} deep`);
}

/** Counts work that is done in JavaScript, of which a small file can ask for any amount. */
export class Budget {
  #spent = 0;

  constructor(
    private readonly limit: number,
    private readonly units: string,
    private readonly refuse = (excess: string) => invalid(`it has ${excess}`),
  ) {}

  spend(amount: number): void {
    this.#spent += amount;
    if (!(this.#spent <= this.limit)) throw this.refuse(`more than ${this.limit} ${this.units}`);
  }
}
