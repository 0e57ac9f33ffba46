/** Turns graphs into flat lists of nodes: it resolves names, stores constants and expands calls. */
import { MOST_NODES, type ModelNode, type ModelTensor } from '../../models/model.ts';
import { identity, makeNode, Node, nothing } from './node.ts';
import type { Tensors } from './node.ts';
import { readOperator } from './operators/index.ts';
import { Sequences } from './operators/sequences.ts';
import { inputsOf, inRunningOrder, neededFor } from './order.ts';
import { isStandardDomain } from './protos.ts';
import type { AttributeProto, FunctionProto, GraphProto } from './protos.ts';
import type { NodeProto, TensorProto } from './protos.ts';
import { Budget, checkDepth, invalid, quote } from './refusals.ts';
import { Scope } from './scope.ts';
import { describeType, dtypeOf } from './types.ts';
import type { Weights } from './weights.ts';

const MOST_EXPANDED_ITEMS = 4_000_000;

const keyOf = (domain: string, name: string, overload: string): string =>
  JSON.stringify([isStandardDomain(domain) ? '' : domain, name, overload]);

export class GraphReader {
  readonly #functions = new Map<string, FunctionProto>();
  /** A function's constants are stored once, however often it is called. */
  readonly #constants = new Map<TensorProto, ModelTensor>();
  readonly #sequences = new Sequences();
  readonly #nodeCount = new Budget(MOST_NODES, 'nodes');
  readonly #items = new Budget(MOST_EXPANDED_ITEMS, 'inputs, outputs and attributes of nodes');

  constructor(
    functions: readonly FunctionProto[],
    private readonly weights: Weights,
  ) {
    for (const body of functions) {
      this.#functions.set(keyOf(body.domain, body.name, body.overload), body);
    }
  }

  /** Adds the graph's nodes to `nodes`. Its inputs are the caller's to define. */
  addGraph(graph: GraphProto, scope: Scope, nodes: ModelNode[]): void {
    this.#items.spend(graph.initializers.length + graph.sparse.length + graph.outputs.length);
    for (const tensor of graph.initializers) this.#store(tensor, scope.define(tensor.name), nodes);
    for (const name of graph.sparse) {
      nodes.push(makeNode(quote(name), [], [scope.define(name)], nothing, ['sparse tensors']));
    }
    this.#addNodes(graph.nodes, scope, nodes);
  }

  #store(proto: TensorProto, tensor: ModelTensor, nodes: ModelNode[]): void {
    const [dtype, earlier] = [dtypeOf(proto.type), this.#constants.get(proto)];
    if (!dtype) {
      nodes.push(makeNode(quote(tensor.name), [], [tensor], nothing, [describeType(proto.type)]));
    } else if (earlier) {
      nodes.push(makeNode(quote(tensor.name), [earlier], [tensor], identity));
    } else {
      tensor.stored = this.weights.stored(tensor.name, proto, dtype);
      this.#constants.set(proto, tensor);
    }
  }

  #addNodes(protos: readonly NodeProto[], scope: Scope, nodes: ModelNode[]): void {
    checkDepth(scope.depth);
    this.#nodeCount.spend(protos.length);
    // All are defined first, since a node may come before one that it reads from.
    const results = protos.map(({ inputs, outputs }) => {
      this.#items.spend(inputs.length + outputs.length);
      return outputs.map((name) => (name ? scope.define(name) : undefined));
    });
    const caller = scope.setting.callers.at(-1);
    const place = caller ? ` of function ${quote(caller.name)}` : scope.depth ? ' of a branch' : '';
    protos.forEach((proto, index) => {
      const label = `node ${index} (${proto.operator.slice(0, 80)})${place}`;
      this.#addNode(proto, label, results[index], scope, nodes);
    });
  }

  /** Inside a function, an attribute may stand for one that its caller gave, or left out. */
  #resolve(protos: readonly AttributeProto[], scope: Scope): Map<string, AttributeProto> {
    const attributes = new Map<string, AttributeProto>();
    for (const proto of protos) {
      const given = proto.reference ? scope.setting.attributes?.get(proto.reference) : proto;
      this.#items.spend(1 + (given ? given.list.length + given.text.length : 0));
      if (given) attributes.set(proto.name, given);
    }
    return attributes;
  }

  #addNode(proto: NodeProto, label: string, outputs: Tensors, scope: Scope, nodes: ModelNode[]) {
    const { operator, domain, overload } = proto;
    const inputs = proto.inputs.map((name) => scope.find(name, label));
    const attributes = this.#resolve(proto.attributes, scope);
    const body = this.#functions.size > 0 && this.#functionFor(domain, operator, overload);
    const name = isStandardDomain(domain) ? operator : `${domain}.${operator}`;
    const node = new Node(label, attributes, name, scope.setting, inputs, outputs);
    if (body) {
      this.#expand(body, node, attributes, scope, nodes);
      return;
    }

    const value = name === 'Constant' || name === 'ConstantOfShape' ? node.value() : undefined;
    if (value && name === 'Constant') {
      if (outputs[0]) this.#store(value, outputs[0], nodes);
      return;
    }
    if (value) this.#store(value, (inputs[1] = { name: 'value' }), nodes);
    if (name === 'If') this.#readBranches(node, scope);
    const translate = readOperator(node, this.#sequences);
    for (const rest of node.takeRest()) {
      if (translate !== nothing) node.lack(`${name} with the attribute ${quote(rest)}`);
    }
    nodes.push(makeNode(label, node.inputs, outputs, translate, node.lacks), ...node.withheld);
  }

  #functionFor(domain: string, operator: string, overload: string): FunctionProto | undefined {
    this.#items.spend((domain.length + operator.length + overload.length) >> 4);
    return this.#functions.get(keyOf(domain, operator, overload));
  }

  /** Makes the node's outputs those that a branch or a function has under `names`. */
  #addResults(
    names: readonly string[],
    scope: Scope,
    { label, outputs }: Node,
    nodes: ModelNode[],
  ) {
    if (outputs.length > names.length) throw invalid(`${label} has too many outputs`);
    outputs.forEach((output, index) => {
      if (output)
        nodes.push(makeNode(label, [scope.find(names[index], label)], [output], identity));
    });
  }

  #expand(
    body: FunctionProto,
    call: Node,
    given: ReadonlyMap<string, AttributeProto>,
    { setting, depth }: Scope,
    nodes: ModelNode[],
  ): void {
    if (setting.callers.includes(body)) throw invalid(`function ${quote(body.name)} calls itself`);
    if (call.inputs.length > body.inputs.length) throw invalid(`${call.label} has too many inputs`);
    this.#items.spend(body.inputs.length + body.defaults.length);
    const attributes = new Map([
      ...body.defaults.map((each) => [each.name, each] as const),
      ...given,
    ]);
    const [opset, callers] = [body.opset || setting.opset, [...setting.callers, body]];
    const scope = new Scope({ ...setting, opset, callers, attributes }, depth + 1);
    body.inputs.forEach((name, index) => scope.tensors.set(name, call.inputs[index]));
    this.#addNodes(body.nodes, scope, nodes);
    this.#addResults(body.outputs, scope, call, nodes);
  }

  #readBranches(node: Node, outer: Scope): void {
    node.branches = ['then_branch', 'else_branch'].map((name) => {
      const [graph, nodes] = [node.graph(name), [] as ModelNode[]];
      const scope = new Scope(outer.setting, outer.depth + 1, outer);
      this.addGraph(graph, scope, nodes);
      const results = graph.outputs.map((output) => output.name);
      this.#addResults(results, scope, node, nodes);
      return neededFor(node.outputs, inRunningOrder(nodes));
    });
    const both = node.branches.flat();
    for (const lack of new Set(both.flatMap(({ lacks = [] }) => lacks))) node.lack(lack);
    node.inputs = [node.inputs[0], ...inputsOf(both)];
    this.#items.spend(node.inputs.length);
  }
}
