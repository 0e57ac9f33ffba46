import { DATA_TYPES } from './arrays.ts';
import type { Engine } from './engine.ts';
import { disposed, outOfMemory } from './errors.ts';
import { OUT_OF_MEMORY, type Exports, type Outcome } from './exports.ts';
import { LAYOUTS, type Shape } from './tensors.ts';
import type { DataType, Layout } from './types.ts';

export interface TensorType {
  shape: Shape;
  dtype: DataType;
  layout: Layout;
}

/** Owns one lw_plan and the memory of its ports. Values are plain numbers here. */
export class Graph {
  #plan: number;
  #ports = 0;

  constructor(
    readonly engine: Engine,
    readonly runsOnce = false,
  ) {
    this.#plan = engine.enter().createPlan();
    if (!this.#plan) throw outOfMemory('out of memory for a plan');
  }

  checkAlive(): void {
    if (!this.#plan || this.engine.isDisposed) throw disposed('plan');
  }

  #failure(outcome: Outcome): RangeError {
    const message = this.engine.text(this.engine.exports.message(this.#plan));
    return outcome === OUT_OF_MEMORY ? outOfMemory(message) : new RangeError(message);
  }

  /** Makes a call that adds to the plan, and throws C's message if it fails. */
  add(call: (exports: Exports, plan: number) => Outcome): number {
    const outcome = call(this.engine.enter(), this.#plan);
    if (outcome < 0) throw this.#failure(outcome);
    return outcome;
  }

  input(shape: Shape, layout: number, dtype: number): number {
    return this.add((exports, plan) => exports.addInput(plan, ...shape, layout, dtype));
  }

  typeOf(value: number): TensorType {
    const at = this.engine.exports.typeOf(this.#plan, value) >>> 2;
    const { words } = this.engine;
    const shape: Shape = [words[at], words[at + 1], words[at + 2], words[at + 3]];
    return {
      shape,
      dtype: DATA_TYPES[words[at + 5]],
      layout: LAYOUTS[Math.max(words[at + 4] - 1, 0)],
    };
  }

  /** Allocates the ports. */
  finish(outputs: readonly number[]): void {
    for (const value of outputs) this.add((exports, plan) => exports.addOutput(plan, value));
    this.#ports = this.engine.enter().finish(this.#plan, !this.runsOnce);
    if (!this.#ports) throw this.#failure(OUT_OF_MEMORY);
  }

  /** Inputs are numbered first, then outputs. */
  portAddress(index: number): number {
    this.checkAlive();
    return this.engine.words[(this.#ports >>> 2) + index];
  }

  invoke(): void {
    this.checkAlive();
    this.engine.enter().invoke(this.#plan, this.#ports);
  }

  dispose(): void {
    if (!this.#plan || this.engine.isDisposed) return;
    const exports = this.engine.enter();
    exports.release(this.#ports);
    exports.destroyPlan(this.#plan);
    this.#plan = this.#ports = 0;
  }
}
