import type { Exports } from '../exports.ts';
import type { Layout, Step } from '../types.ts';
import type { Graph, GraphValue } from './graph.ts';
import { Slot, type SlotType } from './slot.ts';

/** Each step is repeated for this many milliseconds, since a browser's clock is coarse. */
const PROFILE_TIME = 1;

/** The type of a port. `assumed` is the layout of an image whose operators name none. */
export function portTypeOf(graph: Graph, value: GraphValue, assumed: Layout | null): SlotType {
  const own = graph.layoutOf(value);
  const found = value.shape.length === 4 || own === 'nchw' ? own : 'nhwc';
  const layout = found === 'default' ? assumed : found === 'unknown' ? null : found;
  return { shape: [...value.shape], dtype: value.dtype, layout };
}

/** A finished graph, with the memory of its outputs. Its inputs belong to others. */
export class Program {
  readonly outputs: Slot[] = [];
  /** The addresses of the inputs and then of the outputs. */
  #table = 0;

  /** It takes the graph over only if it succeeds. */
  constructor(
    readonly graph: Graph,
    public inputs: readonly Slot[],
    results: readonly GraphValue[],
    assumed: Layout | null = 'nhwc',
  ) {
    const { engine } = graph;
    try {
      for (const result of results) {
        this.outputs.push(new Slot(engine, portTypeOf(graph, result, assumed)));
      }
      this.#table = engine.allocate(4 * (inputs.length + results.length), "a plan's ports");
    } catch (error) {
      for (const slot of this.outputs) slot.dispose();
      throw error;
    }
    if (!graph.runsOnce) for (const slot of this.outputs) slot.clear();
  }

  #enter(): Exports {
    const { engine } = this.graph;
    const exports = engine.enter();
    const { words } = engine;
    let at = this.#table >>> 2;
    for (const slot of this.inputs) words[at++] = slot.address;
    for (const slot of this.outputs) words[at++] = slot.address;
    return exports;
  }

  run(): void {
    const { plan } = this.graph;
    this.#enter().run(plan, this.#table);
  }

  /** Leaves the outputs as a run does. */
  profile(): Step[] {
    const { graph } = this;
    const { plan } = graph;
    const exports = this.#enter();
    const steps: Step[] = [];
    for (let step = 0, name; (name = exports.stepName(plan, step)); step++) {
      const start = performance.now();
      let [runs, elapsed] = [0, 0];
      for (; elapsed < PROFILE_TIME; runs++, elapsed = performance.now() - start) {
        exports.runStep(plan, step, this.#table);
      }
      const { shape } = graph.valueAt(exports.stepResult(plan, step));
      steps.push({
        name: graph.engine.text(name),
        shape: [...shape],
        milliseconds: elapsed / runs,
      });
    }
    // Repeating a step that works in place has spoilt them.
    this.run();
    return steps;
  }

  dispose(): void {
    const { engine } = this.graph;
    for (const slot of this.outputs) slot.dispose();
    if (this.#table && !engine.hasEnded) engine.enter().release(this.#table);
    this.#table = 0;
    this.graph.dispose();
  }
}
