// A short way to describe the graphs that bench/peers/tflite-file.js writes.
import { bytesOf, table } from '../../../bench/peers/tflite-file.js';
import { toHalves } from '../../operators/network/half-bits.js';
import { elementCount, randomStream, randomTensor } from '../../support/random.js';

export const TYPES = { FLOAT32: 0, FLOAT16: 1, INT32: 2, UINT8: 3, INT64: 4, INT8: 9 };
export const [SAME, VALID] = [0, 1];
export const [NONE, RELU, RELU_N1_TO_1, RELU6, TANH] = [0, 1, 2, 3, 4];

/** Each operator's number in BuiltinOperator and in BuiltinOptions. */
const OPERATORS = {
  ADD: [0, 11],
  AVERAGE_POOL_2D: [1, 5],
  CONCATENATION: [2, 10],
  CONV_2D: [3, 1],
  DEPTHWISE_CONV_2D: [4, 2],
  DEPTH_TO_SPACE: [5, 94],
  DEQUANTIZE: [6],
  FULLY_CONNECTED: [9, 8],
  LOGISTIC: [14],
  MAX_POOL_2D: [17, 5],
  MUL: [18, 21],
  RELU: [19],
  RELU_N1_TO_1: [20],
  RELU6: [21],
  RESHAPE: [22, 17],
  RESIZE_BILINEAR: [23, 15],
  SOFTMAX: [25, 9],
  TANH: [28],
  CUSTOM: [32],
  PAD: [34],
  MEAN: [40, 27],
  SUB: [41, 28],
  SQUEEZE: [43, 30],
  PRELU: [54],
  PADV2: [60],
  TRANSPOSE_CONV: [67, 49],
  EXPAND_DIMS: [70],
  RESIZE_NEAREST_NEIGHBOR: [97, 74],
  LEAKY_RELU: [98, 75],
  HARD_SWISH: [117],
  DENSIFY: [124],
  GELU: [150],
  RELU_0_TO_1: [152],
};

export const input = (...shape) => ({ shape, isInput: true });
export const floats = (...shape) => randomTensor(shape, elementCount(shape));
export const ints = (values, shape = [values.length]) => ({
  shape,
  type: TYPES.INT32,
  data: Int32Array.from(values),
});
export const longs = (values, shape) => ({
  shape,
  type: TYPES.INT64,
  data: BigInt64Array.from(values, BigInt),
});

/** A float option, as the integer with its bits. */
export const float = (value) => new Int32Array(Float32Array.of(value).buffer)[0];

/** The tensor of `shape` that an operator makes. An operand that is null is left out. */
export function op(name, operands, shape, options) {
  const [code, optionsType] = OPERATORS[name];
  return { shape, operands, operator: { code, ...(options && { optionsType, options }) } };
}

export function customOp(customName, operands, shape, options) {
  const result = op('CUSTOM', operands, shape);
  Object.assign(result.operator, { customName, customOptions: bytesOf(Int32Array.from(options)) });
  return result;
}

const asHalves = (tensor) => ({ ...tensor, data: toHalves(tensor).data, type: TYPES.FLOAT16 });

export const halves = (...shape) => op('DEQUANTIZE', [asHalves(floats(...shape))], shape);

const INDEX_ARRAYS = [Int32Array, Uint16Array, Uint8Array];

/**
 * Random sparse weights. `blocks` has a [dimension, size] for each blocked dimension, `order` is
 * the traversal order, and `compressed` lists the levels that keep about half of their children.
 */
export function sparse(shape, { blocks = [], order, compressed, indexType = 1 }) {
  const random = randomStream(elementCount(shape));
  const sizes = [...shape, ...blocks.map(([, size]) => size)];
  for (const [dimension, size] of blocks) sizes[dimension] /= size;
  const vector = (list) => [indexType, table(INDEX_ARRAYS[indexType - 1].from(list))];
  let nodes = 1;
  const levels = order.map((dimension, level) => {
    const children = [...Array(sizes[dimension]).keys()];
    if (!compressed.includes(level)) {
      nodes *= children.length;
      return table(0, children.length);
    }
    const [segments, indices] = [[0], []];
    for (let node = 0; node < nodes; node++) {
      segments.push(indices.push(...children.filter(() => random() < 0.6)));
    }
    nodes = indices.length;
    return table(1, 0, ...vector(segments), ...vector(indices));
  });
  const blockMap = blocks.length ? Int32Array.from(blocks, ([dimension]) => dimension) : undefined;
  const sparsity = table(Int32Array.from(order), blockMap, levels);
  return { shape, data: floats(nodes).data, more: [undefined, 0, sparsity] };
}

export const densified = (tensor) => ({
  ...op('DENSIFY', [tensor], tensor.shape),
  type: tensor.type,
});

export const densifiedHalves = (tensor) =>
  op('DEQUANTIZE', [densified(asHalves(tensor))], tensor.shape);

/** The graph that computes these tensors. */
export function graphOf(...results) {
  const graph = { tensors: [], operators: [], inputs: [] };
  const indices = new Map([[null, -1]]);
  function indexOf(tensor) {
    if (indices.has(tensor)) return indices.get(tensor);
    const inputs = tensor.operands?.map(indexOf);
    const index = graph.tensors.push({ ...tensor }) - 1;
    indices.set(tensor, index);
    if (tensor.isInput) graph.inputs.push(index);
    if (inputs) graph.operators.push({ ...tensor.operator, inputs, outputs: [index] });
    return index;
  }
  return { outputs: results.map(indexOf), ...graph };
}
