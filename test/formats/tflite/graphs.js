// A short way to describe the graphs that bench/peers/tflite-file.js writes.
import { bytesOf, table } from '../../../bench/peers/tflite-file.js';
import { toHalves } from '../../operators/network/half-bits.js';
import { elementCount, randomStream, randomTensor } from '../../support/random.js';
import { OPERATORS, TYPES } from './schema.js';

export * from './schema.js';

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

export const scalar = (value) => ({ shape: [], data: Float32Array.of(value) });
export const typed = (name, tensor) => ({ ...tensor, type: TYPES[name] });
export const cast = (name, tensor) => typed(name, op('CAST', [tensor], tensor.shape));

/** A float option, as the integer with its bits. */
export const float = (value) => new Int32Array(Float32Array.of(value).buffer)[0];

/** The tensor of `shape` that an operator makes. An operand that is null is left out. */
export function op(name, operands, shape, options) {
  const [code, optionsType, version] = OPERATORS[name];
  return { shape, operands, operator: { code, version, ...(options && { optionsType, options }) } };
}

/** Turns an operator's result into several, each a shape or a { shape, type }. */
export function several(result, ...outputs) {
  const siblings = outputs.map((each) => ({ ...result, ...(each.shape ? each : { shape: each }) }));
  return siblings.map((each) => Object.assign(each, { siblings }));
}

/** `options` are bytes, or else a list of integers. */
export function customOp(customName, operands, shape, options) {
  const result = op('CUSTOM', operands, shape);
  const customOptions = Array.isArray(options) ? bytesOf(Int32Array.from(options)) : options;
  Object.assign(result.operator, { customName, customOptions });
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
    const outputs = (tensor.siblings ?? [tensor]).map((each) => {
      indices.set(each, graph.tensors.length);
      return graph.tensors.push({ ...each }) - 1;
    });
    if (tensor.isInput) graph.inputs.push(...outputs);
    if (inputs) graph.operators.push({ ...tensor.operator, inputs, outputs });
    return indices.get(tensor);
  }
  return { outputs: results.map(indexOf), ...graph };
}
