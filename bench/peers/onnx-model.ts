import proto from 'onnx-proto';

const { AttributeProto, ModelProto, TensorProto } = proto.onnx;

/** Numbers are integers unless wrapped in a `Float32Array`. */
export type OnnxAttribute = number | string | number[] | Float32Array;

export interface OnnxNode {
  opType: string;
  /** For an operator outside the standard set, such as `com.microsoft`. */
  domain?: string;
  attributes?: Record<string, OnnxAttribute>;
  inputShape: number[];
  /** The node's further inputs, in order. */
  initializers?: { data: Float32Array; shape: number[] }[];
}

const IR_VERSION = 9;
const OPSET = 19;
const { FLOAT } = TensorProto.DataType;

function attribute([name, value]: [string, OnnxAttribute]): proto.onnx.IAttributeProto {
  const { INT, INTS, FLOATS, STRING } = AttributeProto.AttributeType;
  if (typeof value === 'number') return { name, type: INT, i: value };
  if (typeof value === 'string') return { name, type: STRING, s: new TextEncoder().encode(value) };
  if (Array.isArray(value)) return { name, type: INTS, ints: value };
  return { name, type: FLOATS, floats: [...value] };
}

/** A float32 ONNX file of one node, with the input `x` and the output `y`. */
export function onnxModel(node: OnnxNode): Uint8Array {
  const { opType, domain = '', attributes = {}, inputShape, initializers = [] } = node;
  const initializer = initializers.map(({ data, shape }, i) => ({
    name: `constant${i}`,
    dims: shape,
    dataType: FLOAT,
    rawData: new Uint8Array(data.buffer, data.byteOffset, data.byteLength),
  }));
  const shape = { dim: inputShape.map((dimValue) => ({ dimValue })) };
  return ModelProto.encode({
    irVersion: IR_VERSION,
    opsetImport: [{ domain: '', version: OPSET }, ...(domain ? [{ domain, version: 1 }] : [])],
    graph: {
      name: opType,
      node: [
        {
          opType,
          domain,
          input: ['x', ...initializer.map(({ name }) => name)],
          output: ['y'],
          attribute: Object.entries(attributes).map(attribute),
        },
      ],
      initializer,
      input: [{ name: 'x', type: { tensorType: { elemType: FLOAT, shape } } }],
      output: [{ name: 'y', type: { tensorType: { elemType: FLOAT } } }],
    },
  }).finish();
}
