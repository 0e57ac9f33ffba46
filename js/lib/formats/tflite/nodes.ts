/** Turns a file's operators into nodes, with the subgraphs that they call written out. */
import { MOST_NODES, type ModelNode, type ModelTensor } from '../../models/model.ts';
import { countOf } from '../../tensors.ts';
import { Call, type Operator, type Translator, type Use } from './call.ts';
import { DTYPES } from './constants.ts';
import type { FileGraph, FileOperator, TfliteFile } from './file.ts';
import { FUSED_ACTIVATIONS, readOptions } from './options.ts';
import { invalid } from './refusals.ts';
import { Scope } from './scope.ts';
import { lacksOf, OPERATORS } from './support.ts';

const DEEPEST = 32;

/** A node before it has a translation. */
type Wiring = Required<Omit<ModelNode, 'translate'>>;
type Translate = ModelNode['translate'];

// Translations outlive the file. They are made out here, where nothing of it is within their reach.

const translating =
  (add: Translator | undefined, use: Use): Translate =>
  (step) =>
    (add as Translator)(new Call(step, use));

const passingOn: Translate = (step) => step.value(0);

const choosing =
  (branches: readonly ModelNode[][]): Translate =>
  (step) => {
    if (countOf(step.value(0).shape) !== 1) throw new RangeError('it needs one condition');
    return { inline: branches[step.numbers(0)[0] ? 0 : 1] };
  };

function checkOperator(operator: FileOperator, kind: Operator, label: string): void {
  const { inputs, outputs, optionsType, options } = operator;
  if (inputs.length > kind.inputs || outputs.length < 1 || outputs.length > (kind.outputs ?? 1)) {
    throw invalid(`${label}: it cannot have ${inputs.length} inputs and ${outputs.length} outputs`);
  }
  if (options.at !== undefined && optionsType !== (kind.options?.[0] ?? optionsType)) {
    throw invalid(`${label}: it has the options of another operator`);
  }
}

function plainNodes(operator: FileOperator, wiring: Wiring): ModelNode[] {
  const { name, inputs, outputs, customOptions } = operator;
  const kind = OPERATORS[name];
  if (kind) checkOperator(operator, kind, wiring.label);
  const options = readOptions(operator, kind?.options?.[1]);
  const use = {
    ...options,
    fields: kind?.readFields?.(customOptions) ?? options.fields,
    inputCount: inputs.length,
    dtypes: outputs.map(({ type }) => DTYPES[type] ?? 'float32'),
  };
  const feature = FUSED_ACTIVATIONS[use.activation]
    ? kind?.lacks?.(use, inputs)
    : `fused ${use.activation}`;
  const own = kind ? (feature ? [`${name} with ${feature}`] : []) : [name];
  const node = {
    ...wiring,
    lacks: [...own, ...wiring.lacks],
    translate: translating(kind?.add, use),
  };
  if (!kind?.trim) return [node];
  const between = ['list', 'count'].map((part) => ({ name: `the ${part} of ${node.label}` }));
  return [
    { ...node, outputs: between },
    { ...wiring, inputs: between, translate: translating(kind.trim, use) },
  ];
}

export class NodeMaker {
  /** Subgraphs can call others many times over, so all that is written out is counted. */
  #room = 8 * MOST_NODES;

  constructor(readonly file: TfliteFile) {}

  #spend(items: number): void {
    if ((this.#room -= items) >= 0) return;
    throw invalid(`its operators and operands are past the limit of ${8 * MOST_NODES} in all`);
  }

  /** `where` follows the label of each node. */
  nodesOf(graph: FileGraph, scope: Scope, where = '', depth = 0): ModelNode[] {
    return graph.operators.flatMap((operator, index) => {
      const { name, outputs, options, moreOptions } = operator;
      const inputs = operator.inputs.map((tensor) =>
        tensor?.isVariable && OPERATORS[name]?.resetsState ? undefined : tensor,
      );
      this.#spend(1 + inputs.length + outputs.length);
      const wiring = {
        label: `operator ${index} (${name})${where}`,
        inputs: inputs.map((tensor) => tensor && scope.read(tensor)),
        outputs: outputs.map((tensor) => scope.define(tensor)),
        lacks: [...inputs, ...outputs].flatMap((tensor) => (tensor ? lacksOf(tensor) : [])),
      };
      const inner = (subgraph: number, skipped: number): ModelNode[] =>
        this.#called(
          subgraph,
          { ...wiring, inputs: wiring.inputs.slice(skipped) },
          scope,
          depth + 1,
        );
      if (name === 'STABLEHLO_COMPOSITE') return inner(moreOptions.int(1), 0);
      if (name !== 'IF') return plainNodes(operator, wiring);
      return this.#choice([inner(options.int(0), 1), inner(options.int(1), 1)], wiring);
    });
  }

  /** The nodes of a subgraph, between the inputs and outputs of the operator that calls it. */
  #called(index: number, caller: Wiring, outer: Scope, depth: number): ModelNode[] {
    const { label, inputs, outputs } = caller;
    if (depth > DEEPEST) throw invalid(`its subgraphs nest past the limit of ${DEEPEST}`);
    const graph = this.file.subgraph(index);
    if (
      graph.inputs.length !== inputs.length ||
      graph.outputs.length !== outputs.length ||
      inputs.includes(undefined)
    ) {
      throw invalid(`${label}: its inputs and outputs are not those of subgraph ${index}`);
    }
    const scope = new Scope(outer.constants);
    graph.inputs.forEach((tensor, position) => scope.define(tensor, inputs[position]));
    const nodes = this.nodesOf(graph, scope, ` of subgraph ${index}`, depth);
    const results = graph.outputs.map((tensor, position) => ({
      label,
      inputs: [scope.read(tensor)],
      outputs: [outputs[position]],
      lacks: lacksOf(tensor),
      translate: passingOn,
    }));
    return [...nodes, ...results];
  }

  /** A node that gives way to one of two lists of nodes, and so needs all that either does. */
  #choice(branches: ModelNode[][], wiring: Wiring): ModelNode {
    const nodes = branches.flat();
    const made = new Set<ModelTensor | undefined>(nodes.flatMap((node) => node.outputs));
    const read = nodes.flatMap((node) => node.inputs);
    this.#spend(read.length);
    return {
      ...wiring,
      inputs: [...wiring.inputs, ...new Set(read.filter((tensor) => !made.has(tensor)))],
      lacks: [...new Set([wiring, ...nodes].flatMap((node) => node.lacks ?? []))],
      translate: choosing(branches),
    };
  }
}
