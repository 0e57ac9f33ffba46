/** An lw_plan, from its first input until it is finished. Every operator is added through `apply`. */
import { arrayOf, copyInto, copyOf, defaultKind, kindOf } from '../arrays.ts';
import type { Engine } from '../engine.ts';
import { disposed, outOfMemory, unsupported } from '../errors.ts';
import { MAILBOX_WORDS, MAX_RANK, OUT_OF_MEMORY, UNSUPPORTED } from '../exports.ts';
import type { Exports, Outcome } from '../exports.ts';
import { countOf, formatShape } from '../tensors.ts';
import type { AnyData, DataType, Layout } from '../types.ts';
import { numberOf } from '../vocabulary.ts';
import type { Attributes } from './attributes.ts';
import { axisOf } from './shapes.ts';

export interface GraphValue {
  readonly id: number;
  readonly shape: readonly number[];
  readonly dtype: DataType;
  /** Whether it depends on no input, so that `read` can give its data. */
  readonly isConstant: boolean;
}

/** An input that is left out is undefined. */
export type Inputs = readonly (GraphValue | undefined)[];

export interface GraphOptions {
  runsOnce?: boolean;
  /** The names of passes. */
  skip?: readonly string[];
  cache?: number;
  /** 0 means no limit. */
  maxBytes?: number;
  maxOperations?: number;
}

type GivenLayout = Layout | 'unknown' | 'default';

const ABSENT = -1;
const FLOAT = new Float32Array(1);
const FLOAT_BITS = new Uint32Array(FLOAT.buffer);

function bitsOf(float: number): number {
  FLOAT[0] = float;
  return FLOAT_BITS[0];
}

/** C would see only the low 32 bits of a larger number. */
function checkWord(name: string, value: number): number {
  if ((value | 0) === value) return value;
  throw new RangeError(`${name} must be an integer of 32 bits, not ${value}`);
}

/** Copies data into a new blob. One that many plans will share is given their cache. */
export function createBlob(engine: Engine, name: string, data: AnyData, cache = 0): number {
  const exports = engine.enter();
  const { length, byteLength } = data;
  const blob = byteLength < 2 ** 32 ? exports.createBlob(byteLength, cache) : 0;
  if (!blob) throw outOfMemory(`out of memory for the ${length} values of ${name}`);
  if (length > 0) copyInto(engine.view(kindOf(data), exports.blobData(blob) >>> 0, length), data);
  return blob;
}

/** A copy of a blob's data. */
export function readBlob(
  engine: Engine,
  blob: number,
  { shape, dtype }: Pick<GraphValue, 'shape' | 'dtype'>,
): AnyData {
  const address = engine.exports.blobData(blob) >>> 0;
  return copyOf(engine.view(defaultKind(dtype), address, countOf(shape)));
}

export class Graph {
  readonly runsOnce: boolean;
  #plan: number;

  constructor(
    readonly engine: Engine,
    { runsOnce = false, skip = [], cache = 0, maxBytes = 0, maxOperations = 0 }: GraphOptions,
  ) {
    this.runsOnce = runsOnce;
    let skipped = 0;
    for (const pass of skip) skipped |= 1 << numberOf(engine.vocabulary.passes, pass);
    this.#plan = engine.enter().createPlan(engine.threads, skipped, cache, maxBytes, maxOperations);
    if (!this.#plan) throw outOfMemory('out of memory for a plan');
  }

  /** The plan's address, unless it has been disposed of. */
  get plan(): number {
    if (!this.#plan) throw disposed('plan');
    return this.#plan;
  }

  /** Throws unless the plan can be run now. */
  enter(): void {
    this.engine.enter();
    if (!this.#plan) throw disposed('plan');
  }

  /** The multiply-adds and the like of one run. */
  get operations(): number {
    return this.engine.exports.operations(this.plan);
  }

  /** Throws C's message if a call has failed. */
  #checked(outcome: Outcome): number {
    if (outcome >= 0) return outcome;
    const message = this.engine.text(this.engine.exports.message(this.plan));
    if (outcome === UNSUPPORTED) throw unsupported(message);
    throw outcome === OUT_OF_MEMORY ? outOfMemory(message) : new RangeError(message);
  }

  /** Gives `call` the address of a copy of the words. */
  #send(words: readonly number[], call: (exports: Exports, address: number) => Outcome): number {
    const { engine } = this;
    const exports = engine.enter();
    const fits = words.length <= MAILBOX_WORDS;
    const address = fits ? engine.mailbox : engine.allocate(4 * words.length, 'a list of inputs');
    const memory = engine.words;
    for (let index = 0; index < words.length; index++)
      memory[(address >>> 2) + index] = words[index];
    const outcome = call(exports, address);
    if (!fits) exports.release(address);
    return this.#checked(outcome);
  }

  /** Has C write a value's description into the mailbox, and gives the index of its first word. */
  #describe(id: number): number {
    const { exports, mailbox } = this.engine;
    exports.describe(this.plan, id, mailbox);
    return mailbox >>> 2;
  }

  valueAt(id: number): GraphValue {
    const at = this.#describe(id);
    const { words, vocabulary } = this.engine;
    const shape = [];
    for (let axis = 0; axis < words[at + 3]; axis++) shape.push(words[at + 4 + axis]);
    const dtype = vocabulary.dtypes[words[at]] as DataType;
    return { id, shape, dtype, isConstant: words[at + 2] === 1 };
  }

  /** It can be settled after the value is made. */
  layoutOf(value: GraphValue): GivenLayout {
    const layout = this.engine.words[this.#describe(value.id) + 1];
    return this.engine.vocabulary.layouts[layout] as GivenLayout;
  }

  #tensor(
    shape: readonly number[],
    dtype: DataType,
    layout: GivenLayout,
    blob: number,
  ): GraphValue {
    if (shape.length > MAX_RANK) throw unsupported(`tensors of rank ${shape.length}`);
    const { vocabulary } = this.engine;
    const layouts = vocabulary.layouts;
    const words = [vocabulary.dtype(dtype), numberOf(layouts, layout), shape.length];
    for (const size of shape) {
      if (size > 2 ** 31 - 1)
        throw outOfMemory(`shape ${formatShape(shape)} is past the memory limit`);
      words.push(checkWord('a size', size));
    }
    const id = this.#send(words, (exports, type) => exports.addTensor(this.plan, type, blob));
    return { id, shape, dtype, isConstant: blob !== 0 };
  }

  input(shape: readonly number[], dtype: DataType, layout: GivenLayout = 'default'): GraphValue {
    return this.#tensor(shape, dtype, layout, 0);
  }

  /** A constant whose data are already in memory. */
  shared(blob: number, shape: readonly number[], dtype: DataType): GraphValue {
    return this.#tensor(shape, dtype, 'default', blob);
  }

  constant(
    data: AnyData,
    shape: readonly number[],
    dtype: DataType,
    { layout = 'default', name = 'a constant' }: { layout?: GivenLayout; name?: string } = {},
  ): GraphValue {
    const blob = createBlob(this.engine, name, data);
    try {
      return this.#tensor(shape, dtype, layout, blob);
    } finally {
      this.engine.exports.releaseBlob(blob);
    }
  }

  /** A constant from plain numbers. For float16 it is float32, which combines with halves. */
  numbers(values: readonly number[], dtype: DataType, shape = [values.length]): GraphValue {
    const stored = dtype === 'float16' ? 'float32' : dtype;
    return this.constant(arrayOf(stored, values), shape, stored);
  }

  scalar(value: number, dtype: DataType = 'float32'): GraphValue {
    return this.numbers([value], dtype, []);
  }

  /** `size` elements along one axis. */
  sliceAlong(x: GraphValue, axis: number, start: number, size: number): GraphValue {
    const own = axisOf(axis, x.shape.length);
    const before = x.shape.map((_, each) => (each === own ? start : 0));
    return this.apply('slice', [x], { before, shape: x.shape.with(own, size) });
  }

  splitAlong(x: GraphValue, axis: number, sizes: readonly number[]): GraphValue[] {
    const total = sizes.reduce((sum, size) => sum + size, 0);
    if (total !== x.shape[axisOf(axis, x.shape.length)]) {
      throw new RangeError(
        `parts of ${total} in all do not make axis ${axis} of ${formatShape(x.shape)}`,
      );
    }
    let end = 0;
    return sizes.map((size) => this.sliceAlong(x, axis, (end += size) - size, size));
  }

  /** Adds the operator that src/graph/operator_table.h calls `name`, and gives all its results. */
  applyAll(name: string, inputs: Inputs, attributes: Attributes = {}): GraphValue[] {
    const { vocabulary, mailbox } = this.engine;
    const words = [vocabulary.operator(name), inputs.length];
    for (const input of inputs) words.push(input ? input.id : ABSENT);
    for (const key in attributes) {
      const given = attributes[key as keyof Attributes];
      if (given === undefined || given === false) continue;
      const { id, isFloat, choices } = vocabulary.attribute(key);
      if (typeof given === 'object') {
        if (given.length > MAX_RANK) throw unsupported(`tensors of rank ${given.length}`);
        words.push(id, given.length);
        for (const item of given) words.push(isFloat ? bitsOf(item) : checkWord(key, item));
      } else if (typeof given === 'string') {
        words.push(id, 1, numberOf(choices, given));
      } else {
        words.push(id, 1, isFloat ? bitsOf(Number(given)) : checkWord(key, Number(given)));
      }
    }
    words.push(ABSENT);
    const count = this.#send(words, (exports, call) => exports.addNode(this.plan, call, mailbox));
    const [memory, ids] = [this.engine.words, []] as [Uint32Array, number[]];
    for (let index = 0; index < count; index++) ids.push(memory[(mailbox >>> 2) + index]);
    return ids.map((id) => this.valueAt(id));
  }

  apply(name: string, inputs: Inputs, attributes?: Attributes): GraphValue {
    return this.applyAll(name, inputs, attributes)[0];
  }

  /** Computes a constant, and gives a reference to its blob for the caller to release. */
  evaluate(value: GraphValue): number {
    const { engine } = this;
    this.#checked(engine.enter().evaluate(this.plan, value.id, engine.mailbox));
    return engine.words[engine.mailbox >>> 2];
  }

  /** A copy of a constant's data. */
  read(value: GraphValue): AnyData {
    const { engine } = this;
    const blob = this.evaluate(value);
    try {
      return readBlob(engine, blob, value);
    } finally {
      engine.exports.releaseBlob(blob);
    }
  }

  finish(outputs: readonly GraphValue[]): void {
    const exports = this.engine.enter();
    for (const { id } of outputs) this.#checked(exports.addOutput(this.plan, id));
    this.#checked(exports.finish(this.plan));
  }

  dispose(): void {
    if (this.#plan && !this.engine.hasEnded) this.engine.enter().destroyPlan(this.#plan);
    this.#plan = 0;
  }
}
