/** Keeps a small file from asking for a huge allocation or an endless run. */
import { checkFields, checkNumber } from '../checks.ts';
import { outOfMemory } from '../errors.ts';
import { formatShape } from '../tensors.ts';
import { unsupported } from './refusals.ts';

export interface TfliteOptions {
  /** The most that all of the model's tensors may total, as float32. Default: 1 GiB. */
  maxBytes?: number;
  /** The most multiply-adds, or cells read by pooling, in one run. Default: 1e11. */
  maxOperations?: number;
}

export class Budget {
  readonly #maxBytes: number;
  readonly #maxOperations: number;
  #bytes = 0;
  #operations = 0;

  constructor(optionsArgument: unknown) {
    const known = ['maxBytes', 'maxOperations'];
    const options = checkFields('the options of compileTflite', optionsArgument, known);
    this.#maxBytes = checkNumber('maxBytes', options.maxBytes, 2 ** 30);
    this.#maxOperations = checkNumber('maxOperations', options.maxOperations, 1e11);
  }

  /** Gives the total with one more tensor, if that is within the limit. */
  check(shape: readonly number[]): number {
    const total = this.#bytes + shape.reduce((bytes, size) => bytes * Math.max(size, 1), 4);
    if (total <= this.#maxBytes) return total;
    const limit = `the limit of ${this.#maxBytes} bytes (the option maxBytes)`;
    throw outOfMemory(`a tensor of shape ${formatShape(shape)} takes the model past ${limit}`);
  }

  hold(shape: readonly number[]): void {
    this.#bytes = this.check(shape);
  }

  compute(operations: number): void {
    this.#operations += operations;
    if (this.#operations <= this.#maxOperations) return;
    const limit = `the limit of ${this.#maxOperations} (the option maxOperations)`;
    throw unsupported(`more operations in a run than ${limit}`);
  }
}
