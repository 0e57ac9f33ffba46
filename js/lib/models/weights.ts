/** A model's stored tensors, copied out of its file once for all of its plans. */
import type { Engine } from '../engine.ts';
import { invalidModel, outOfMemory } from '../errors.ts';
import { createBlob, readBlob } from '../plans/graph.ts';
import { bytesIn } from '../plans/slot.ts';
import { countOf, formatShape } from '../tensors.ts';
import type { AnyData, DataType, Shape } from '../types.ts';
import type { ModelTensor } from './model.ts';

/** Lists of sizes and the like also stay in JavaScript, where translations read them. */
const SHORT_LIST = 32;

/** A constant that outlives a graph. */
export interface Held {
  readonly blob: number;
  readonly shape: Shape;
  readonly dtype: DataType;
  readonly data?: AnyData;
}

export const pastByteLimit = (what: string, limit: number): RangeError =>
  outOfMemory(`${what} takes the model past the limit of ${limit} bytes (the option maxBytes)`);

export class Weights {
  readonly held = new Map<ModelTensor, Held>();
  /** Where the model's plans find each other's packed weights. */
  cache: number;

  constructor(readonly engine: Engine) {
    this.cache = engine.enter().createCache();
    if (!this.cache) throw outOfMemory('out of memory for a model');
  }

  take(tensors: readonly (ModelTensor | undefined)[], format: string, maxBytes: number): void {
    let bytes = 0;
    for (const tensor of new Set(tensors)) {
      if (!tensor?.stored) continue;
      const { shape, dtype } = tensor.stored;
      bytes += bytesIn(tensor.stored);
      if (bytes > maxBytes)
        throw pastByteLimit(`a tensor of shape ${formatShape(shape)}`, maxBytes);
      const data = tensor.stored.read();
      if (data.byteLength !== bytesIn(tensor.stored)) {
        const needs = `${data.byteLength} bytes, but ${dtype} of shape ${formatShape(shape)}`;
        throw invalidModel(format, `tensor '${tensor.name}' has ${needs}`);
      }
      const blob = createBlob(this.engine, `tensor '${tensor.name}'`, data, this.cache);
      this.held.set(tensor, {
        blob,
        shape,
        dtype,
        data: countOf(shape) <= SHORT_LIST ? readBlob(this.engine, blob, tensor.stored) : undefined,
      });
      tensor.stored = undefined;
    }
  }

  /** For when no other plan can be made. What a graph uses lasts until that has packed it. */
  release(): void {
    const exports = this.engine.hasEnded ? undefined : this.engine.enter();
    for (const { blob } of this.held.values()) exports?.releaseBlob(blob);
    this.held.clear();
  }

  dispose(): void {
    this.release();
    if (!this.engine.hasEnded) this.engine.enter().destroyCache(this.cache);
    this.cache = 0;
  }
}
