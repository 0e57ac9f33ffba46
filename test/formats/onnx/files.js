// Writes small ONNX files. A tensor is { dtype, shape, data }, as lanewise has it.
import onnxProto from 'onnx-proto';
import { elementCount, randomTensor } from '../../support/random.js';

export const { AttributeProto, FunctionProto, ModelProto, TensorProto } = onnxProto.onnx;
const KINDS = AttributeProto.AttributeType;

/** Each dtype's number in ONNX, and its class of array. */
export const TYPES = {
  float32: [1, Float32Array],
  uint8: [2, Uint8Array],
  int8: [3, Int8Array],
  int16: [5, Int16Array],
  int32: [6, Int32Array],
  int64: [7, BigInt64Array],
  bool: [9, Uint8Array],
  float16: [10, Uint16Array],
  float64: [11, Float64Array],
};

export function tensor(dtype, values, shape = Array.isArray(values) ? [values.length] : []) {
  const convert = dtype === 'int64' ? BigInt : Number;
  return { dtype, shape, data: TYPES[dtype][1].from([values].flat(), convert) };
}

/** One value gives a scalar. */
export const floats = (values, shape) => tensor('float32', values, shape);
export const longs = (values, shape) => tensor('int64', values, shape);

/** Floats within 1 of `mean`. */
export const noise = (shape, mean = 0) => ({
  dtype: 'float32',
  ...randomTensor(shape, elementCount(shape) + 7 * shape.length + 100 * mean, mean),
});

export const bytesOf = ({ buffer, byteOffset, byteLength }) =>
  new Uint8Array(buffer, byteOffset, byteLength);

/** Fields of TensorProto take the place of raw data. */
export const tensorProto = (name, { dtype, shape, data, fields }) => ({
  name,
  dataType: TYPES[dtype][0],
  dims: shape,
  ...(fields ?? { rawData: bytesOf(data) }),
});

/** An open size is a string, or null if it has no name. */
function valueProto([name, { dtype = 'float32', shape }]) {
  const dim = shape?.map((size) =>
    size === null ? {} : typeof size === 'string' ? { dimParam: size } : { dimValue: size },
  );
  return { name, type: { tensorType: { elemType: TYPES[dtype][0], shape: dim && { dim } } } };
}

const FLOAT_NAMES =
  /alpha|beta|gamma|epsilon|bias|clip|coeff|softcap|float|^(min|max|scales?)$|value$/;

function attributeProto([name, value]) {
  const isFloat = FLOAT_NAMES.test(name);
  if (value.type) return { name, ...value };
  if (value.nodes) return { name, type: KINDS.GRAPH, g: graphProto(value) };
  if (value.dtype) return { name, type: KINDS.TENSOR, t: tensorProto('', value) };
  if (typeof value === 'string') return { name, type: KINDS.STRING, s: Buffer.from(value) };
  if (!Array.isArray(value)) {
    return isFloat ? { name, type: KINDS.FLOAT, f: value } : { name, type: KINDS.INT, i: value };
  }
  if (typeof value[0] === 'string') {
    return { name, type: KINDS.STRINGS, strings: value.map((text) => Buffer.from(text)) };
  }
  return {
    name,
    ...(isFloat ? { type: KINDS.FLOATS, floats: value } : { type: KINDS.INTS, ints: value }),
  };
}

/** From 'y, mask = Dropout(x, , training)'. What comes before a dot in the name is the domain. */
export function node(call, attributes = {}) {
  const [, outputs, domain, opType, inputs] = /^(.*) = (?:(.*)\.)?(\w+)\((.*)\)$/.exec(call);
  const names = (list) => (list ? list.split(',').map((name) => name.trim()) : []);
  const attribute = Object.entries(attributes).map(attributeProto);
  return { opType, domain, input: names(inputs), output: names(outputs), attribute };
}

const nodeProtos = (nodes) => nodes.map((each) => (typeof each === 'string' ? node(each) : each));

function graphProto({ inputs = {}, weights = {}, nodes, outputs = { y: {} }, values = {} }) {
  return {
    name: 'graph',
    node: nodeProtos(nodes),
    initializer: Object.entries(weights).map((entry) => tensorProto(...entry)),
    input: Object.entries(inputs).map(valueProto),
    output: Object.entries(outputs).map(valueProto),
    valueInfo: Object.entries(values).map(valueProto),
  };
}

/** `functions` are { 'outputs = Name(inputs)': nodes }, in the domain 'local'. */
export function modelProto({ opset = 21, producerName, functions = {}, ...graph }) {
  const opsetImport = [{ version: opset }, { domain: 'local', version: 1 }];
  const bodies = Object.entries(functions).map(([header, nodes]) => {
    const { opType: name, input, output } = node(header);
    const protos = nodeProtos(nodes);
    const attribute = protos.flatMap((each) =>
      each.attribute.flatMap((one) => one.refAttrName ?? []),
    );
    return { name, domain: 'local', input, output, attribute, node: protos, opsetImport };
  });
  return { irVersion: 10, producerName, opsetImport, graph: graphProto(graph), functions: bodies };
}

export const encode = (proto) => new Uint8Array(ModelProto.encode(proto).finish());

export const onnxFile = (model) => encode(modelProto(model));

/** Reads a file that holds one TensorProto with raw data. */
export function decodeTensor(file) {
  const { dataType, dims, rawData } = TensorProto.decode(file);
  const [dtype, [, Class]] = Object.entries(TYPES).find(([, [type]]) => type === dataType);
  const [shape, data] = [dims.map(Number), new Class(new Uint8Array(rawData).buffer)];
  if (data.length !== elementCount(shape)) throw new Error('a tensor has no raw data');
  return { dtype, shape, data };
}
