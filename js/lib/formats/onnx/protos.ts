/** Decodes the messages of onnx.proto, as far as running a model needs. Weights stay in the file. */
import { Budget, checkDepth } from './refusals.ts';
import { FLOAT } from './types.ts';
import { BYTES, FIXED32, VARINT, Wire } from './wire.ts';

/** Where a message lies in the file. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface TensorProto extends Span {
  name: string;
  type: number;
  dims: number[];
  raw?: Uint8Array;
  external?: Map<string, string>;
  /** The field that lists the values, where it is not the usual one for the type. */
  field?: number;
}

export interface AttributeProto extends Span {
  name: string;
  type: number;
  /** The name of the enclosing function's attribute that this one stands for. */
  reference: string;
  number: number;
  text: string;
  list: (number | string)[];
  tensor?: TensorProto;
  graph?: GraphProto;
}

export interface NodeProto {
  operator: string;
  domain: string;
  overload: string;
  inputs: string[];
  outputs: string[];
  attributes: AttributeProto[];
}

export interface ValueProto {
  name: string;
  /** That of its elements, or 0 if none is given. */
  type: number;
  isTensor: boolean;
  dims: (number | string)[] | null;
}

export interface GraphProto {
  nodes: NodeProto[];
  initializers: TensorProto[];
  /** The names of sparse initializers. */
  sparse: string[];
  inputs: ValueProto[];
  outputs: ValueProto[];
  /** Of the tensors in between. They are decoded only if one is asked for. */
  values: Span[];
}

export interface FunctionProto {
  name: string;
  domain: string;
  overload: string;
  inputs: string[];
  outputs: string[];
  defaults: AttributeProto[];
  nodes: NodeProto[];
  /** The version of ONNX's own operators, or 0. */
  opset: number;
}

export interface ModelProto {
  producer: string;
  graph?: GraphProto;
  functions: FunctionProto[];
  opset: number;
}

export const isStandardDomain = (domain: string): boolean => domain === '' || domain === 'ai.onnx';

const EXTERNAL = 1;

/** A byte or two of the file can become an object a hundred times as large. */
const MOST_ITEMS = 4_000_000;

export class Decoder extends Wire {
  readonly #items = new Budget(MOST_ITEMS, 'names, attributes and sizes');

  #add<Item>(list: Item[], item: Item): void {
    this.#items.spend(1);
    list.push(item);
  }

  #addIntegers(list: (number | string)[]): void {
    this.readEach(() => this.#add(list, this.readVarint(true)));
  }

  /** Gives what `read` makes of one field of a nested message. */
  #only<Result>(wanted: number, read: () => Result): Result | undefined {
    let result;
    for (let key, end = this.enter(); (key = this.nextKey(end));) {
      if (key === wanted) result = read();
    }
    return result;
  }

  #entry(entries: Map<string, string>): void {
    let [name, value] = ['', ''];
    for (let key, end = this.enter(); (key = this.nextKey(end));) {
      if (key === 1 * 8 + BYTES) name = this.readString();
      else if (key === 2 * 8 + BYTES) value = this.readString();
    }
    this.#items.spend(1);
    entries.set(name, value);
  }

  #tensor(): TensorProto {
    const end = this.enter();
    const tensor: TensorProto = { start: this.pos, end, name: '', type: 0, dims: [] };
    let entries: Map<string, string> | undefined;
    let location, floats;
    let floatFields = 0;
    for (let key; (key = this.nextKey(end));) {
      if (key === 1 * 8 + VARINT || key === 1 * 8 + BYTES) this.#addIntegers(tensor.dims);
      else if (key === 2 * 8 + VARINT) tensor.type = this.readVarint();
      else if (key === 8 * 8 + BYTES) tensor.name = this.readString();
      else if (key === 9 * 8 + BYTES) tensor.raw = this.readBytes();
      else if (key === 13 * 8 + BYTES) this.#entry((entries ??= new Map<string, string>()));
      else if (key === 14 * 8 + VARINT) location = this.readVarint();
      else if (key === 4 * 8 + BYTES) floats = this.readBytes();
      if (key >> 3 === 4) floatFields++;
    }
    // One packed list of floats, which is how Paddle2ONNX writes weights, is as good as raw data.
    if (floatFields === 1 && tensor.type === FLOAT) tensor.raw ??= floats;
    if (location === EXTERNAL) tensor.external = entries ?? new Map();
    return tensor;
  }

  #attribute(depth: number): AttributeProto {
    const end = this.enter();
    const attribute: AttributeProto = {
      start: this.pos,
      end,
      name: '',
      type: 0,
      reference: '',
      number: 0,
      text: '',
      list: [],
    };
    const { list } = attribute;
    for (let key; (key = this.nextKey(end));) {
      if (key === 1 * 8 + BYTES) attribute.name = this.readString();
      else if (key === 20 * 8 + VARINT) attribute.type = this.readVarint();
      else if (key === 3 * 8 + VARINT) attribute.number = this.readVarint(true);
      else if (key === 8 * 8 + VARINT || key === 8 * 8 + BYTES) this.#addIntegers(list);
      else if (key === 2 * 8 + FIXED32) attribute.number = this.readFloat();
      else if (key === 4 * 8 + BYTES) attribute.text = this.readString();
      else if (key === 5 * 8 + BYTES) attribute.tensor = this.#tensor();
      else if (key === 6 * 8 + BYTES) attribute.graph = this.#graph(depth + 1);
      else if (key === 9 * 8 + BYTES) this.#add(list, this.readString());
      else if (key === 21 * 8 + BYTES) attribute.reference = this.readString();
      else if (key === 7 * 8 + FIXED32 || key === 7 * 8 + BYTES) {
        this.readEach(() => this.#add(list, this.readFloat()));
      }
    }
    return attribute;
  }

  #node(depth: number): NodeProto {
    const node: NodeProto = {
      operator: '',
      domain: '',
      overload: '',
      inputs: [],
      outputs: [],
      attributes: [],
    };
    for (let key, end = this.enter(); (key = this.nextKey(end));) {
      if (key === 1 * 8 + BYTES) this.#add(node.inputs, this.readString());
      else if (key === 2 * 8 + BYTES) this.#add(node.outputs, this.readString());
      else if (key === 4 * 8 + BYTES) node.operator = this.readString();
      else if (key === 5 * 8 + BYTES) this.#add(node.attributes, this.#attribute(depth));
      else if (key === 7 * 8 + BYTES) node.domain = this.readString();
      else if (key === 8 * 8 + BYTES) node.overload = this.readString();
    }
    return node;
  }

  /** Some exporters write an open size as -1. */
  #dimension(): number | string {
    let size: number | string = -1;
    for (let key, end = this.enter(); (key = this.nextKey(end));) {
      if (key === 1 * 8 + VARINT) size = this.readVarint(true);
      else if (key === 2 * 8 + BYTES) size = this.readString() || -1;
    }
    return typeof size === 'number' && size < 0 ? '?' : size;
  }

  #tensorType(value: ValueProto): void {
    for (let key, end = this.enter(); (key = this.nextKey(end));) {
      if (key === 1 * 8 + VARINT) value.type = this.readVarint();
      else if (key === 2 * 8 + BYTES) {
        const dims: (number | string)[] = (value.dims = []);
        this.#only(1 * 8 + BYTES, () => this.#add(dims, this.#dimension()));
      }
    }
  }

  #type(value: ValueProto): void {
    const denotation = 6 * 8 + BYTES;
    for (let key, end = this.enter(); (key = this.nextKey(end));) {
      if (key === 1 * 8 + BYTES) this.#tensorType(value);
      else if (key !== denotation) value.isTensor = false;
    }
  }

  #value(end: number): ValueProto {
    const value: ValueProto = { name: '', type: 0, isTensor: true, dims: null };
    for (let key; (key = this.nextKey(end));) {
      if (key === 1 * 8 + BYTES) value.name = this.readString();
      else if (key === 2 * 8 + BYTES) this.#type(value);
    }
    return value;
  }

  valueAt({ start, end }: Span): ValueProto {
    this.pos = start;
    return this.#value(end);
  }

  #skipped(): Span {
    const end = this.enter();
    const span = { start: this.pos, end };
    this.pos = end;
    return span;
  }

  #graph(depth: number): GraphProto {
    checkDepth(depth);
    this.#items.spend(8);
    const graph: GraphProto = {
      nodes: [],
      initializers: [],
      sparse: [],
      inputs: [],
      outputs: [],
      values: [],
    };
    for (let key, end = this.enter(); (key = this.nextKey(end));) {
      if (key === 1 * 8 + BYTES) this.#add(graph.nodes, this.#node(depth));
      else if (key === 5 * 8 + BYTES) this.#add(graph.initializers, this.#tensor());
      else if (key === 11 * 8 + BYTES) this.#add(graph.inputs, this.#value(this.enter()));
      else if (key === 12 * 8 + BYTES) this.#add(graph.outputs, this.#value(this.enter()));
      else if (key === 13 * 8 + BYTES) this.#add(graph.values, this.#skipped());
      else if (key === 15 * 8 + BYTES) {
        this.#add(graph.sparse, this.#only(1 * 8 + BYTES, () => this.#tensor())?.name ?? '');
      }
    }
    return graph;
  }

  #opset(owner: { opset: number }): void {
    let [domain, version] = ['', 0];
    for (let key, end = this.enter(); (key = this.nextKey(end));) {
      if (key === 1 * 8 + BYTES) domain = this.readString();
      else if (key === 2 * 8 + VARINT) version = this.readVarint();
    }
    if (isStandardDomain(domain)) owner.opset = version;
  }

  #function(): FunctionProto {
    const body: FunctionProto = {
      name: '',
      domain: '',
      overload: '',
      inputs: [],
      outputs: [],
      defaults: [],
      nodes: [],
      opset: 0,
    };
    for (let key, end = this.enter(); (key = this.nextKey(end));) {
      if (key === 1 * 8 + BYTES) body.name = this.readString();
      else if (key === 4 * 8 + BYTES) this.#add(body.inputs, this.readString());
      else if (key === 5 * 8 + BYTES) this.#add(body.outputs, this.readString());
      else if (key === 7 * 8 + BYTES) this.#add(body.nodes, this.#node(0));
      else if (key === 9 * 8 + BYTES) this.#opset(body);
      else if (key === 10 * 8 + BYTES) body.domain = this.readString();
      else if (key === 11 * 8 + BYTES) this.#add(body.defaults, this.#attribute(0));
      else if (key === 13 * 8 + BYTES) body.overload = this.readString();
    }
    return body;
  }

  model(): ModelProto {
    const model: ModelProto = { producer: '', functions: [], opset: 0 };
    for (let key; (key = this.nextKey(this.length));) {
      if (key === 2 * 8 + BYTES) model.producer = this.readString();
      else if (key === 7 * 8 + BYTES) model.graph = this.#graph(0);
      else if (key === 8 * 8 + BYTES) this.#opset(model);
      else if (key === 25 * 8 + BYTES) this.#add(model.functions, this.#function());
    }
    return model;
  }
}
