/** What each of the file's tensors stands for while a plan is being built. */
import { formatShape } from '../tensors.ts';
import type { Builder, Value } from '../types.ts';
import type { Budget } from './budget.ts';
import { asFloat32, isConstant, weightsOf } from './constants.ts';
import type { FileTensor } from './model.ts';
import { invalid } from './refusals.ts';

/** A plan has no values of rank 0. */
export const planShape = (shape: readonly number[]): readonly number[] =>
  shape.length > 0 ? shape : [1];

function checkDeclaredShape(tensor: FileTensor, found: readonly number[]): void {
  const { shape, signature } = tensor;
  // An empty shape can also mean that the rank is unknown.
  if (shape.length === 0) return;
  const fits = (size: number, at: number): boolean => size === found[at] || signature[at] === -1;
  if (shape.length === found.length && shape.every(fits)) return;
  const shapes = `${formatShape(shape)}, but comes out as ${formatShape(found)}`;
  throw invalid(`tensor '${tensor.name()}' is declared as ${shapes}`);
}

export class Scope {
  readonly #values = new Map<FileTensor, Value>();
  /** The constant behind each result of DEQUANTIZE or DENSIFY. */
  readonly #sources = new Map<FileTensor, FileTensor>();

  constructor(
    readonly builder: Builder,
    readonly budget: Budget,
  ) {}

  define(tensor: FileTensor, meaning: Value | FileTensor): void {
    if (this.#values.has(tensor) || this.#sources.has(tensor) || isConstant(tensor)) {
      throw invalid(`tensor '${tensor.name()}' gets its value twice`);
    }
    checkDeclaredShape(tensor, meaning.shape);
    if ('bytes' in meaning) {
      this.#sources.set(tensor, meaning);
    } else {
      this.budget.hold(meaning.shape);
      this.#values.set(tensor, meaning);
    }
  }

  /** The tensor that holds the data, or undefined if it is computed in each run. */
  constant(tensor: FileTensor): FileTensor | undefined {
    const source = isConstant(tensor) ? tensor : this.#sources.get(tensor);
    if (source ?? this.#values.has(tensor)) return source;
    const causes = 'the graph has a cycle, is out of order or lacks data';
    throw invalid(`tensor '${tensor.name()}' is read before it has a value: ${causes}`);
  }

  value(tensor: FileTensor): Value {
    const source = this.constant(tensor);
    if (source && !this.#values.has(tensor)) {
      const data = asFloat32(weightsOf(source, this.budget));
      this.#values.set(tensor, this.builder.constant({ data, shape: planShape(source.shape) }));
    }
    return this.#values.get(tensor) as Value;
  }
}
