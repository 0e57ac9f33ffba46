/**
 * A run of a model is a chain of stages. The first is planned for the inputs' shapes. Each ends where
 * an operator needs the data of a computed tensor, and the next is planned for those data.
 */
import { bytesOf, copyOf } from '../arrays.ts';
import { unsupported } from '../errors.ts';
import { createBlob, Graph, type GraphValue } from '../plans/graph.ts';
import { portTypeOf, Program } from '../plans/program.ts';
import { cast, reshape } from '../plans/shapes.ts';
import { bytesIn, Slot } from '../plans/slot.ts';
import type { Layout, Shape, Step } from '../types.ts';
import { MOST_NODES, type ModelPort, type ModelTensor } from './model.ts';
import { Translator, type Source, type Work } from './translation.ts';
import type { Held, Weights } from './weights.ts';

export interface Settings {
  readonly format: string;
  readonly layout: Layout | null;
  readonly scalarShape: Shape;
  readonly algorithm: 'auto' | 'direct';
  readonly maxBytes: number;
  readonly maxOperations: number;
}

/** What all of a model's stages share. */
export interface Context {
  readonly settings: Settings;
  readonly weights: Weights;
  readonly inputs: readonly ModelPort[];
  readonly outputs: readonly ModelPort[];
  /** Makes the error for a node that cannot take what it is given. */
  readonly refuse: (reason: string) => Error;
  /** Whether the inputs can have no other shapes. */
  readonly isFixed: boolean;
}

/** What the stages so far have left of the limits. */
interface Allowance {
  readonly bytes: number;
  readonly operations: number;
  readonly nodes: number;
  readonly stages: number;
}

const MOST_STAGES = 1024;

function tensorsReadBy(rest: Work, outputs: readonly ModelPort[]): Set<ModelTensor> {
  const read = new Set(outputs.map(({ tensor }) => tensor));
  for (let work: Work | undefined = rest; work; work = work.then) {
    for (let index = work.next; index < work.nodes.length; index++) {
      for (const tensor of work.nodes[index].inputs) if (tensor) read.add(tensor);
    }
  }
  return read;
}

const isEqual = (a: Uint8Array, b: Uint8Array): boolean =>
  a.every((byte, index) => byte === b[index]);

export class Stage {
  /** The stages that have followed it, each for other data. */
  readonly followers = new Set<Stage>();
  /** Undefined for the last stage. */
  #cut: { steers: ModelTensor; rest: Work } | undefined;
  /** Undefined if it has nothing to compute. */
  #program: Program | undefined;
  /** What the program reads, and what later stages will. The model's inputs are in neither map. */
  #reads: ModelTensor[] = [];
  readonly #given: Map<ModelTensor, Source>;
  readonly #passed = new Map<ModelTensor, Source>();
  readonly #blobs: number[] = [];
  #left: Allowance;
  #steeringBytes: Uint8Array | undefined;

  /** `slots` are the model's inputs. Without a `previous` stage, it sets their layouts. */
  constructor(
    private readonly context: Context,
    slots: ReadonlyMap<ModelTensor, Slot>,
    work: Work,
    readonly previous?: Stage,
  ) {
    const { settings, weights } = context;
    this.#given = new Map(previous && previous.#passed);
    this.#left = previous
      ? previous.#left
      : {
          bytes: settings.maxBytes,
          operations: settings.maxOperations,
          nodes: 4 * MOST_NODES,
          stages: MOST_STAGES,
        };
    if (this.#left.stages === 0) throw unsupported(`more than ${MOST_STAGES} values that steer`);
    const graph = new Graph(weights.engine, {
      cache: weights.cache,
      maxBytes: Math.max(this.#left.bytes, 1),
      maxOperations: Math.max(this.#left.operations, 1),
    });
    try {
      if (previous) this.#takeSteeringValue(previous, slots);
      this.#plan(graph, slots, work);
    } catch (error) {
      this.dispose();
      throw error;
    } finally {
      if (!this.#program) graph.dispose();
    }
  }

  get isLast(): boolean {
    return !this.#cut;
  }

  /** Of the last stage. */
  get outputs(): readonly Slot[] {
    return this.#program?.outputs ?? [];
  }

  #steeringSlot(slots: ReadonlyMap<ModelTensor, Slot>): Slot {
    const tensor = this.#cut?.steers as ModelTensor;
    return (this.#passed.get(tensor) ?? slots.get(tensor)) as Slot;
  }

  #takeSteeringValue(previous: Stage, slots: ReadonlyMap<ModelTensor, Slot>): void {
    const tensor = previous.#cut?.steers as ModelTensor;
    const slot = previous.#steeringSlot(slots);
    const data = copyOf(slot.view());
    const blob = createBlob(slot.engine, `tensor '${tensor.name}'`, data);
    this.#blobs.push(blob);
    this.#steeringBytes = bytesOf(data);
    const shape = this.#isScalarInput(tensor) ? [] : slot.type.shape;
    this.#given.set(tensor, { blob, shape, dtype: slot.type.dtype, data });
  }

  #isScalarInput(tensor: ModelTensor): boolean {
    return this.context.inputs.some((port) => port.tensor === tensor && port.isScalar);
  }

  #plan(graph: Graph, slots: ReadonlyMap<ModelTensor, Slot>, work: Work): void {
    const { settings, weights, inputs, refuse, isFixed } = this.context;
    const sourceOf = (tensor: ModelTensor): Source | undefined =>
      this.#given.get(tensor) ?? weights.held.get(tensor);
    const translator = new Translator(
      graph,
      settings.algorithm,
      settings.format,
      sourceOf,
      this.#left.nodes,
    );
    for (const { tensor, isScalar } of inputs) {
      if (translator.values.has(tensor) || weights.held.has(tensor))
        throw refuse(`tensor '${tensor.name}' gets its value twice`);
      if (!this.#given.has(tensor))
        translator.addInput(tensor, slots.get(tensor) as Slot, isScalar);
    }
    this.#cut = translator.translate(work, refuse);
    const passing = this.#cut && this.#sortOut(translator, slots, this.#cut.rest);
    const results = passing ? [...passing.values()] : this.#modelOutputs(translator);
    for (const [tensor, slot] of this.previous ? [] : slots) {
      slot.type.layout = portTypeOf(graph, translator.valueFor(tensor), settings.layout).layout;
    }
    if (isFixed && !this.previous && !this.#cut) weights.release();

    this.#reads = translator.inputs;
    if (results.length > 0) {
      graph.finish(results);
      this.#program = new Program(graph, this.#slotsRead(slots), results, settings.layout);
    }
    for (const [index, tensor] of [...(passing?.keys() ?? [])].entries())
      this.#passed.set(tensor, this.outputs[index]);
    this.#left = {
      bytes: results.reduce((left, result) => left - bytesIn(result), this.#left.bytes),
      operations: this.#left.operations - graph.operations,
      nodes: translator.nodesLeft,
      stages: this.#left.stages - 1,
    };
  }

  #modelOutputs(translator: Translator): GraphValue[] {
    const { graph } = translator;
    return this.context.outputs.map(({ tensor, dtype }) => {
      const value = translator.valueFor(tensor);
      const shaped =
        value.shape.length > 0 ? value : reshape(graph, value, this.context.settings.scalarShape);
      return cast(graph, shaped, dtype ?? value.dtype);
    });
  }

  /** Passes on what later nodes read, and gives those of them that this stage has to compute. */
  #sortOut(
    translator: Translator,
    slots: ReadonlyMap<ModelTensor, Slot>,
    rest: Work,
  ): Map<ModelTensor, GraphValue> {
    const computed = new Map<ModelTensor, GraphValue>();
    for (const tensor of tensorsReadBy(rest, this.context.outputs)) {
      const [source, value] = [this.#given.get(tensor), translator.values.get(tensor)];
      if (source) this.#passed.set(tensor, source);
      if (source || !value || slots.has(tensor) || this.context.weights.held.has(tensor)) continue;
      if (value.isConstant) this.#passed.set(tensor, this.#hold(translator.graph, value));
      else computed.set(tensor, value);
    }
    return computed;
  }

  #hold(graph: Graph, value: GraphValue): Held {
    const blob = graph.evaluate(value);
    this.#blobs.push(blob);
    return { blob, shape: value.shape, dtype: value.dtype };
  }

  #slotsRead(slots: ReadonlyMap<ModelTensor, Slot>): Slot[] {
    return this.#reads.map((tensor) => (this.#given.get(tensor) ?? slots.get(tensor)) as Slot);
  }

  /** A kept stage may be used again after the model's inputs have had other slots. */
  attach(slots: ReadonlyMap<ModelTensor, Slot>): void {
    if (this.#program) this.#program.inputs = this.#slotsRead(slots);
  }

  run(): void {
    this.#program?.run();
  }

  profile(): Step[] {
    return this.#program?.profile() ?? [];
  }

  /** After a run of a stage that is not the last: one for the data that it has left. */
  follower(slots: ReadonlyMap<ModelTensor, Slot>): Stage {
    const bytes = bytesOf(this.#steeringSlot(slots).view());
    for (const stage of this.followers) {
      if (isEqual(stage.#steeringBytes as Uint8Array, bytes)) return stage;
    }
    const stage = new Stage(this.context, slots, this.#cut?.rest as Work, this);
    this.followers.add(stage);
    return stage;
  }

  dispose(): void {
    const { engine } = this.context.weights;
    this.previous?.followers.delete(this);
    this.#program?.dispose();
    this.#program = undefined;
    for (const blob of this.#blobs.splice(0))
      if (!engine.hasEnded) engine.enter().releaseBlob(blob);
  }
}
