import { checkData, copyInto, copyOf, defaultKind, kindOf, type ArrayKind } from '../arrays.ts';
import { MAX_RANK } from '../exports.ts';
import { checkLength, checkTensor, formatShape, isTensor } from '../tensors.ts';
import type { AnyData, DataType, Layout, Port, Quantization, Shape, Tensor } from '../types.ts';
import { writePixels } from './pixels.ts';
import type { Slot } from './slot.ts';

export type Signature = readonly (number | string)[] | null;

/** What stays the same about a port. */
export interface PortInfo {
  readonly name: string;
  /** Undefined if it is known only once there is a slot. */
  readonly dtype: DataType | undefined;
  readonly signature: Signature;
  readonly quantization?: Quantization;
}

/** What a plan's ports share. */
export interface Handle {
  readonly runner: { enter(): void };
  /** Halves are read as the kind of array that was last written. */
  halves: ArrayKind;
}

/** Data for a port, and the shape that it is to have. */
export interface Source {
  data: AnyData;
  shape: Shape;
}

type Borrower<Result> = (view: AnyData) => Result;

export const fitsSignature = (shape: Shape, signature: Signature): boolean =>
  !signature ||
  (shape.length === signature.length &&
    signature.every((size, axis) => typeof size === 'string' || size === shape[axis]));

export function checkFits(name: string, shape: Shape, signature: Signature): void {
  if (fitsSignature(shape, signature)) return;
  const wanted = `[${signature?.join(', ') ?? ''}]`;
  throw new RangeError(`${name} must have shape ${wanted}, not ${formatShape(shape)}`);
}

export class MemoryPort implements Port<AnyData, Shape | null> {
  readonly name: string;
  declare readonly shape: Shape | null;
  declare readonly dtype: DataType;
  declare readonly layout: Layout | null;
  declare readonly quantization?: Quantization;
  readonly #handle: Handle;
  readonly #signature: Signature;
  readonly #currentSlot: () => Slot | undefined;

  /** A model's ports get other slots when it plans again. */
  constructor(handle: Handle, info: PortInfo, currentSlot: () => Slot | undefined) {
    this.#handle = handle;
    this.#signature = info.signature && Object.freeze([...info.signature]);
    this.#currentSlot = currentSlot;
    this.name = info.name;
    if (info.quantization) this.quantization = Object.freeze({ ...info.quantization });
    // These are its own properties, so that a port prints and spreads as plain data.
    const shape = (): Shape | null => Object.freeze(currentSlot()?.type.shape) ?? null;
    const dtype = (): DataType => info.dtype ?? currentSlot()?.type.dtype ?? 'float32';
    const layout = (): Layout | null => currentSlot()?.type.layout ?? null;
    Object.defineProperties(this, {
      shape: { get: shape, enumerable: true },
      dtype: { get: dtype, enumerable: true },
      layout: { get: layout, enumerable: true },
    });
    Object.freeze(this);
  }

  get signature(): Signature {
    return this.#signature;
  }

  get #slot(): Slot {
    const slot = this.#currentSlot();
    if (slot) return slot;
    // A model that has been disposed of has no slots either.
    this.#handle.runner.enter();
    const remedy = 'give the inputs shapes with `shapes`, `resize` or `run`, and run the model';
    throw new RangeError(`the shape of ${this.name} is not known yet: ${remedy}`);
  }

  #view(): AnyData {
    return this.#slot.view(
      this.dtype === 'float16' ? this.#handle.halves : defaultKind(this.dtype),
    );
  }

  #checkArray(name: string, value: unknown, shape: Shape): AnyData {
    const data = checkData(name, value, this.dtype);
    checkLength(name, data.length, shape);
    return data;
  }

  /** Checks a bare array of the current shape, or a tensor whose shape fits `signature`. */
  checkSource(source: unknown, signature = this.#signature): Source {
    if (!isTensor(source)) {
      const { shape } = this.#slot.type;
      return { data: this.#checkArray(this.name, source, shape), shape };
    }
    const { data, shape, layout } = checkTensor(this.name, source, 0, MAX_RANK, 0);
    checkFits(this.name, shape, signature);
    const own = this.layout;
    if (layout && layout !== 'unknown' && own && layout !== own) {
      throw new RangeError(`${this.name} must have layout '${own}', not '${layout}'`);
    }
    return { data: this.#checkArray(`${this.name}.data`, data, shape), shape };
  }

  /** Takes data that checkSource gave. */
  store(data: AnyData): void {
    const slot = this.#slot;
    if (this.dtype === 'float16') this.#handle.halves = kindOf(data);
    slot.store(this.#checkArray(this.name, data, slot.type.shape));
  }

  write(source: unknown): void {
    if (typeof source === 'function') {
      this.read(source as Borrower<unknown>);
    } else {
      this.store(this.checkSource(source, this.#slot.type.shape).data);
    }
  }

  writePixels(image: unknown, options?: unknown): void {
    writePixels(this.name, this.#slot, image, options);
  }

  read(into?: AnyData): AnyData;
  read<Result>(use: Borrower<Result>): Result;
  read(target?: unknown): unknown {
    const [slot, view] = [this.#slot, this.#view()];
    if (target === undefined) return copyOf(view);
    if (typeof target === 'function') return slot.engine.lend(view, target as Borrower<unknown>);
    const into = this.#checkArray(`the array to read ${this.name} into`, target, slot.type.shape);
    copyInto(into, slot.view(kindOf(into)));
    return into;
  }

  toTensor(): Tensor<AnyData> {
    const { shape, dtype, layout } = this.#slot.type;
    return { data: this.read(), shape: [...shape], dtype, layout };
  }
}
