/** A node while it is being read, and the form that operators have. */
import type { ModelNode, ModelTensor, Step, Translation } from '../../models/model.ts';
import { Attributes } from './attributes.ts';
import { Call } from './call.ts';
import type { AttributeProto } from './protos.ts';

export type Tensors = (ModelTensor | undefined)[];

/** Runs for each plan. */
export type Translate = (call: Call) => Translation;

/** Runs once. It reads the attributes and notes what is lacking. */
export type Operator = (node: Node) => Translate;

export type Operators = Readonly<Record<string, Operator>>;

export const makeNode = (
  label: string,
  inputs: Tensors,
  outputs: Tensors,
  translate: Translate,
  lacks?: string[],
): ModelNode => ({
  label,
  inputs,
  outputs,
  lacks,
  translate: (step: Step) => translate(new Call(step, inputs.length)),
});

/** For a node that is refused before anything is planned. */
export const nothing: Translate = () => [];

export const identity: Translate = (call) => call.unwidened(0);

/** What settles an operator's meaning, besides its node. */
export interface Dialect {
  readonly opset: number;
  /** The tool that wrote the file. */
  readonly producer: string;
}

export class Node extends Attributes implements Dialect {
  readonly opset: number;
  readonly producer: string;
  lacks?: string[];
  /** Those of If: for true, and then for false. */
  branches: readonly ModelNode[][] = [];
  /** Outputs that cannot be given, though the others can. */
  readonly withheld: ModelNode[] = [];

  constructor(
    label: string,
    attributes: Map<string, AttributeProto>,
    readonly operator: string,
    { opset, producer }: Dialect,
    public inputs: Tensors,
    readonly outputs: Tensors,
  ) {
    super(label, attributes);
    this.opset = opset;
    this.producer = producer;
  }

  lack(what: string): Translate {
    (this.lacks ??= []).push(what);
    return nothing;
  }

  /** Refuses the model only if it needs this output. */
  lackOutput(position: number, what: string): void {
    if (this.outputs.length <= position) return;
    this.withheld.push(makeNode(this.label, [], this.outputs.splice(position), nothing, [what]));
  }

  /** A list of integers that is an attribute in early opsets and an input in later ones. */
  listOrInput(name: string, position: number): (call: Call) => readonly number[] | undefined {
    const list = this.ints(name);
    return (call) => (call.has(position) ? call.numbers(position) : list);
  }
}
