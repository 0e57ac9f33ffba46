/** What is behind a model: its inputs, its weights, and the plans for its last few runs. */
import type { Engine } from '../engine.ts';
import { disposed, invalidModel, unsupported } from '../errors.ts';
import { MAX_RANK } from '../exports.ts';
import type { Runner } from '../plans/plan.ts';
import type { PortInfo } from '../plans/port.ts';
import { bytesIn, Slot } from '../plans/slot.ts';
import { formatShape } from '../tensors.ts';
import type { DataType, Layout, Shape, Step } from '../types.ts';
import type { ModelNode, ModelPort, ModelTensor } from './model.ts';
import { Stage, type Context, type Settings } from './stage.ts';
import { pastByteLimit, Weights } from './weights.ts';

const KEPT_PLANS = 4;

/** The stages of one run, as far as they are planned. */
interface Chain {
  readonly shapes: string;
  readonly layouts: readonly (Layout | null)[];
  readonly stages: readonly Stage[];
}

const fixedShapeOf = ({ signature }: ModelPort): Shape | undefined =>
  signature?.every((size) => typeof size === 'number') ? signature : undefined;

const isSame = (a: Shape | undefined, b: Shape | undefined): boolean =>
  a?.length === b?.length && (a ?? []).every((size, axis) => size === b?.[axis]);

export class ModelRunner implements Runner {
  readonly inputs: readonly PortInfo[];
  readonly outputs: readonly PortInfo[];
  readonly #context: Context;
  #slots: ReadonlyMap<ModelTensor, Slot> = new Map();
  /** The most recent first. */
  #chains: Chain[] = [];
  /** For the inputs' present shapes, once all have one. */
  #current: Chain | undefined;
  #isDisposed = false;

  constructor(
    private readonly engine: Engine,
    settings: Settings,
    inputs: readonly ModelPort[],
    outputs: readonly ModelPort[],
    private readonly nodes: readonly ModelNode[],
    shapes: readonly (Shape | undefined)[],
  ) {
    const isFixed = inputs.every(fixedShapeOf);
    // Once the caller has had a say in the shapes or values, the file may not be what is at fault.
    let isFileAtFault = isFixed;
    const refuse = (reason: string): Error =>
      isFileAtFault
        ? invalidModel(settings.format, reason)
        : new RangeError(`the model cannot take these inputs: ${reason}`);
    this.#context = { settings, weights: new Weights(engine), inputs, outputs, refuse, isFixed };
    try {
      const stored = [
        ...nodes.flatMap((node) => node.inputs),
        ...outputs.map(({ tensor }) => tensor),
      ];
      this.#context.weights.take(stored, settings.format, settings.maxBytes);
      this.#start(inputs.map((port, index) => shapes[index] ?? fixedShapeOf(port)));
    } catch (error) {
      this.dispose();
      throw error;
    }
    isFileAtFault = false;
    const infoOf = ({ tensor, ...port }: ModelPort): PortInfo => ({ ...port, name: tensor.name });
    this.inputs = inputs.map(infoOf);
    this.outputs = outputs.map(infoOf);
  }

  /** A file's own shape for an open size may be one that the model cannot take. */
  #start(known: readonly (Shape | undefined)[]): void {
    const stored = known.map((shape, index) => shape ?? this.#context.inputs[index].start);
    try {
      this.#switchTo(stored);
    } catch (error) {
      if (
        (error as { code?: string }).code ||
        known.every((shape, index) => shape === stored[index])
      )
        throw error;
      this.#switchTo(known);
    }
  }

  enter(): void {
    this.engine.enter();
    if (this.#isDisposed) throw disposed('plan');
  }

  inputSlot(index: number): Slot | undefined {
    return this.#slots.get(this.#context.inputs[index].tensor);
  }

  outputSlot(index: number): Slot | undefined {
    const last = this.#current?.stages.at(-1);
    return last?.isLast ? last.outputs[index] : undefined;
  }

  #makeSlot({ tensor, dtype }: ModelPort, shape: Shape): Slot {
    const { maxBytes, layout } = this.#context.settings;
    const type = { shape: [...shape], dtype: dtype as DataType, layout };
    if (shape.length > MAX_RANK) throw unsupported(`tensors of rank ${shape.length}`);
    if (bytesIn(type) > maxBytes) {
      throw pastByteLimit(`input '${tensor.name}' of shape ${formatShape(shape)}`, maxBytes);
    }
    return new Slot(this.engine, type).clear();
  }

  #chainFor(slots: ReadonlyMap<ModelTensor, Slot>): Chain {
    const types = [...slots.values()].map(({ type }) => type);
    const shapes = types.map(({ shape }) => formatShape(shape)).join();
    const kept = this.#chains.find((chain) => chain.shapes === shapes);
    if (kept) {
      for (const [index, type] of types.entries()) type.layout = kept.layouts[index];
      return kept;
    }
    const first = new Stage(this.#context, slots, { nodes: this.nodes, next: 0 });
    return { shapes, layouts: types.map(({ layout }) => layout), stages: [first] };
  }

  #switchTo(shapes: readonly (Shape | undefined)[]): void {
    const { inputs } = this.#context;
    const slots = new Map<ModelTensor, Slot>();
    let chain: Chain | undefined;
    try {
      for (const [index, port] of inputs.entries()) {
        const [shape, old] = [shapes[index], this.#slots.get(port.tensor)];
        if (!shape || slots.has(port.tensor)) continue;
        slots.set(
          port.tensor,
          old && isSame(old.type.shape, shape) ? old : this.#makeSlot(port, shape),
        );
      }
      if (shapes.every(Boolean)) chain = this.#chainFor(slots);
    } catch (error) {
      for (const [tensor, slot] of slots) if (slot !== this.#slots.get(tensor)) slot.dispose();
      throw error;
    }
    for (const [tensor, slot] of this.#slots) if (slot !== slots.get(tensor)) slot.dispose();
    this.#slots = slots;
    if (chain) this.#keep(chain);
  }

  resize(shapes: readonly (Shape | undefined)[]): void {
    const isUnchanged = shapes.every((shape, index) =>
      isSame(shape, this.inputSlot(index)?.type.shape),
    );
    if (!isUnchanged) this.#switchTo(shapes);
  }

  /** Makes a chain the current one, and frees the stages that only the oldest still has. */
  #keep(chain: Chain): void {
    for (const stage of chain.stages) stage.attach(this.#slots);
    // One that this chain goes on from has nothing of its own.
    const others = this.#chains.filter(
      ({ stages }) => !chain.stages.includes(stages[stages.length - 1]),
    );
    this.#chains = [(this.#current = chain), ...others];
    const dropped = this.#chains.splice(KEPT_PLANS).flatMap(({ stages }) => stages);
    for (const stage of dropped) {
      if (!this.#chains.some(({ stages }) => stages.includes(stage))) stage.dispose();
    }
  }

  /** Has `run` do each stage in turn, and plans those that are missing. */
  #runStages(run: (stage: Stage) => void): void {
    this.enter();
    if (!this.#current) {
      const open = this.inputs.filter((_, index) => !this.inputSlot(index)).map(({ name }) => name);
      throw new RangeError(`give shapes to the inputs with open sizes first: ${open.join(', ')}`);
    }
    for (let index = 0; ; index++) {
      const chain: Chain = this.#current;
      const stage = chain.stages[index];
      run(stage);
      if (stage.isLast) return;
      const next = stage.follower(this.#slots);
      if (next === chain.stages[index + 1]) continue;
      const known = this.#chains.find(({ stages }) => stages[index + 1] === next);
      this.#keep(known ?? { ...chain, stages: [...chain.stages.slice(0, index + 1), next] });
    }
  }

  invoke(): void {
    this.#runStages((stage) => stage.run());
  }

  profile(): Step[] {
    const steps: Step[][] = [];
    this.#runStages((stage) => steps.push(stage.profile()));
    return steps.flat();
  }

  dispose(): void {
    if (!this.engine.hasEnded) this.engine.enter();
    this.#isDisposed = true;
    for (const { stages } of this.#chains.splice(0)) for (const stage of stages) stage.dispose();
    for (const slot of this.#slots.values()) slot.dispose();
    this.#context.weights.dispose();
  }
}
