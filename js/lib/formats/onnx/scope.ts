import type { ModelTensor } from '../../models/model.ts';
import type { Dialect } from './node.ts';
import type { AttributeProto, FunctionProto } from './protos.ts';
import { invalid, quote } from './refusals.ts';

/** What a graph shares with the branches inside it. */
export interface Setting extends Dialect {
  /** The functions that are being expanded, the outermost first. */
  readonly callers: readonly FunctionProto[];
  /** The attributes of the innermost one's call. */
  readonly attributes?: ReadonlyMap<string, AttributeProto>;
}

/** The tensors that names stand for in a graph, a branch or one call of a function. */
export class Scope {
  /** An input that a function's caller has left out is undefined. */
  readonly tensors = new Map<string, ModelTensor | undefined>();

  constructor(
    readonly setting: Setting,
    readonly depth: number,
    private readonly outer?: Scope,
  ) {}

  define(name: string): ModelTensor {
    if (this.tensors.has(name)) throw invalid(`two tensors have the name ${quote(name)}`);
    const tensor = { name };
    this.tensors.set(name, tensor);
    return tensor;
  }

  /** The empty name stands for an input that is left out. */
  find(name: string, reader: string): ModelTensor | undefined {
    const tensor = this.tensors.get(name);
    if (tensor || !name || this.tensors.has(name)) return tensor;
    if (this.outer) return this.outer.find(name, reader);
    throw invalid(`${reader} needs a tensor ${quote(name)}, which nothing gives`);
  }
}
