import { DATA_TYPES } from './arrays.ts';
import type { Engine } from './engine.ts';
import { disposed, outOfMemory } from './errors.ts';
import { MAX_RANK, OUT_OF_MEMORY, type Exports, type Outcome } from './exports.ts';
import { LAYOUTS } from './tensors.ts';
import type { DataType, Layout, Step } from './types.ts';

export interface TensorType {
  shape: number[];
  dtype: DataType;
  layout: Layout;
}

/** A call that adds to a plan. */
type Addition = (exports: Exports, plan: number) => Outcome;

/** Each step is repeated for this many milliseconds, since a browser's clock is coarse. */
const PROFILE_TIME = 1;

/** Owns one lw_plan and the memory of its ports. Values are plain numbers here. */
export class Graph {
  readonly runsOnce: boolean;
  #plan: number;
  #ports = 0;

  constructor(
    readonly engine: Engine,
    { runsOnce = false, unfused = false },
  ) {
    this.runsOnce = runsOnce;
    this.#plan = engine.enter().createPlan(engine.threads, unfused);
    if (!this.#plan) throw outOfMemory('out of memory for a plan');
  }

  /** Throws unless the plan can be run now. */
  enter(): Exports {
    const exports = this.engine.enter();
    if (!this.#plan) throw disposed('plan');
    return exports;
  }

  #failure(outcome: Outcome): RangeError {
    const message = this.engine.text(this.engine.exports.message(this.#plan));
    return outcome === OUT_OF_MEMORY ? outOfMemory(message) : new RangeError(message);
  }

  /** Throws C's message if the call fails. */
  add(call: Addition): number {
    const outcome = call(this.engine.enter(), this.#plan);
    if (outcome < 0) throw this.#failure(outcome);
    return outcome;
  }

  /** An input, or a constant if there is the address of its data. */
  tensor(shape: readonly number[], layout: number, dtype: number, data = 0): number {
    this.engine.setList(shape);
    return this.add((exports, plan) => exports.addTensor(plan, shape.length, layout, dtype, data));
  }

  typeOf(value: number): TensorType {
    const at = this.engine.exports.typeOf(this.#plan, value) >>> 2;
    const { words } = this.engine;
    const shape = [];
    for (let index = 0; index < words[at + MAX_RANK + 2]; index++) shape.push(words[at + index]);
    return {
      shape,
      dtype: DATA_TYPES[words[at + MAX_RANK + 1]],
      layout: LAYOUTS[Math.max(words[at + MAX_RANK] - 1, 0)],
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
    if (!this.#plan) throw disposed('plan');
    return this.engine.words[(this.#ports >>> 2) + index];
  }

  invoke(): void {
    this.enter().invoke(this.#plan, this.#ports);
  }

  profile(): Step[] {
    const exports = this.enter();
    const steps: Step[] = [];
    for (let value = 0; exports.typeOf(this.#plan, value); value++) {
      const name = exports.stepName(this.#plan, value);
      if (!name) continue;
      const start = performance.now();
      let [runs, elapsed] = [0, 0];
      for (; elapsed < PROFILE_TIME; runs++, elapsed = performance.now() - start)
        exports.runStep(this.#plan, this.#ports, value);
      steps.push({
        name: this.engine.text(name),
        shape: this.typeOf(value).shape,
        milliseconds: elapsed / runs,
      });
    }
    // Outputs that are copies of other ports are no step.
    this.invoke();
    return steps;
  }

  dispose(): void {
    if (!this.#plan || this.engine.hasEnded) return;
    const exports = this.engine.enter();
    exports.release(this.#ports);
    exports.destroyPlan(this.#plan);
    this.#plan = this.#ports = 0;
  }
}
