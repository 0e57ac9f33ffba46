import { bytesOf, copyInto, defaultKind, elementBytes, kindOf, type ArrayKind } from '../arrays.ts';
import type { Engine } from '../engine.ts';
import { disposed } from '../errors.ts';
import { countOf } from '../tensors.ts';
import type { AnyData, DataType, Layout } from '../types.ts';

export interface SlotType {
  shape: number[];
  dtype: DataType;
  layout: Layout | null;
}

export const bytesIn = ({ shape, dtype }: { shape: readonly number[]; dtype: DataType }): number =>
  countOf(shape) * elementBytes(dtype);

/** Memory for one tensor that enters or leaves a program. */
export class Slot {
  #address: number;

  constructor(
    readonly engine: Engine,
    readonly type: SlotType,
  ) {
    this.#address = engine.allocate(bytesIn(type), "a plan's inputs and outputs");
  }

  get address(): number {
    if (!this.#address) throw disposed('plan');
    return this.#address;
  }

  /** Good until memory next grows. */
  view(kind: ArrayKind = defaultKind(this.type.dtype)): AnyData {
    return this.engine.view(kind, this.address, countOf(this.type.shape));
  }

  /** So that a port that is read before it is written shows nothing of earlier jobs. */
  clear(): this {
    bytesOf(this.view()).fill(0);
    return this;
  }

  /** Takes an array of the slot's dtype and length. */
  store(data: AnyData): void {
    if (data.length > 0) copyInto(this.view(kindOf(data)), data);
  }

  dispose(): void {
    if (this.#address && !this.engine.hasEnded) this.engine.enter().release(this.#address);
    this.#address = 0;
  }
}
