import { checkData, copyOf, kindOf, type ArrayKind } from './arrays.ts';
import { MAX_RANK } from './exports.ts';
import type { Graph, TensorType } from './graph.ts';
import { writePixels } from './pixels.ts';
import { checkLength, checkTensor, countOf, formatShape, isTensor, LAYOUTS } from './tensors.ts';
import type { DataType, Layout, Port, Tensor, TensorData } from './types.ts';

/** What a plan's ports share. */
export interface Handle {
  readonly graph: Graph;
  /** Halves are read as the kind of array that was last written. */
  halves: ArrayKind;
}

type Borrower<Result> = (view: TensorData) => Result;

export class MemoryPort implements Port {
  readonly shape: readonly number[];
  readonly dtype: DataType;
  readonly layout: Layout;
  readonly #handle: Handle;
  readonly #index: number;

  constructor(
    handle: Handle,
    index: number,
    readonly name: string,
    type: TensorType,
  ) {
    this.#handle = handle;
    this.#index = index;
    this.shape = Object.freeze(type.shape);
    this.dtype = type.dtype;
    this.layout = type.layout;
    Object.freeze(this);
  }

  /** Good until memory next grows. */
  view(kind = this.dtype === 'float16' ? this.#handle.halves : 'Float32Array'): TensorData {
    const { graph } = this.#handle;
    return graph.engine.view(kind, graph.portAddress(this.#index), countOf(this.shape));
  }

  #checkArray(name: string, value: unknown): TensorData {
    const data = checkData(name, value, this.dtype);
    checkLength(name, data.length, this.shape);
    return data;
  }

  /** The data of a tensor or bare array that fits this port. */
  checkSource(source: unknown): TensorData {
    if (!isTensor(source)) return this.#checkArray(this.name, source);
    const { data, shape, layout } = checkTensor(this.name, source, 1, MAX_RANK);
    if (
      shape.length !== this.shape.length ||
      shape.some((size, index) => size !== this.shape[index])
    ) {
      const shapes = `${formatShape(this.shape)}, not ${formatShape(shape)}`;
      throw new RangeError(`${this.name} must have shape ${shapes}`);
    }
    if (layout && LAYOUTS[layout - 1] !== this.layout) {
      const layouts = `'${this.layout}', not '${LAYOUTS[layout - 1]}'`;
      throw new RangeError(`${this.name} must have layout ${layouts}`);
    }
    return this.#checkArray(`${this.name}.data`, data);
  }

  /** Takes data that checkSource gave. */
  store(data: TensorData): void {
    if (this.dtype === 'float16') this.#handle.halves = kindOf(data);
    this.view().set(this.#checkArray(this.name, data));
  }

  write(source: unknown): void {
    if (typeof source === 'function') {
      this.read(source as Borrower<unknown>);
    } else {
      this.store(this.checkSource(source));
    }
  }

  writePixels(image: unknown, options?: unknown): void {
    writePixels(this.#handle.graph.engine, this, image, options);
  }

  read(into?: TensorData): TensorData;
  read<Result>(use: Borrower<Result>): Result;
  read(target?: unknown): unknown {
    const view = this.view();
    if (target === undefined) return copyOf(view);
    if (typeof target === 'function') {
      return this.#handle.graph.engine.lend(view, target as Borrower<unknown>);
    }
    const into = this.#checkArray(`the array to read ${this.name} into`, target);
    into.set(this.view(kindOf(into)));
    return into;
  }

  toTensor(): Tensor {
    return { data: this.read(), shape: [...this.shape], dtype: this.dtype, layout: this.layout };
  }
}
