import onnxProto from 'onnx-proto';
import { env, InferenceSession, Tensor } from 'onnxruntime-web';
import { pair } from '../geometry.js';
import { slidesOf } from '../../cases/jobs.js';

const { AttributeProto, ModelProto, TensorProto } = onnxProto.onnx;
const { INT, INTS, STRING } = AttributeProto.AttributeType;

env.wasm.numThreads = 1;

const OP_TYPES = { conv: 'Conv', dwconv: 'Conv', maxpool: 'MaxPool', avgpool: 'AveragePool' };
const AUTO_PADS = { valid: 'VALID', same: 'SAME_UPPER', 'same-lower': 'SAME_LOWER' };

function toAttribute([name, value]) {
  if (typeof value === 'string') return { name, type: STRING, s: Buffer.from(value) };
  return Array.isArray(value) ? { name, type: INTS, ints: value } : { name, type: INT, i: +value };
}

function attributesOf({ op, input, options }) {
  const { window, strides = window ?? 1, dilations = 1, padding = 0 } = options;
  const [h, w] = pair(padding);
  const { top = h, bottom = h, left = w, right = w } = padding;
  return Object.entries({
    strides: pair(strides),
    dilations: pair(dilations),
    auto_pad: AUTO_PADS[padding],
    pads: AUTO_PADS[padding] ? undefined : [top, left, bottom, right],
    group: op === 'dwconv' ? input.shape[1] : options.groups,
    kernel_shape: window && pair(window),
    ceil_mode: options.ceil,
    count_include_pad: options.countPadding,
  })
    .filter(([, value]) => value !== undefined)
    .map(toAttribute);
}

function oneNodeModel(job, inputs) {
  const float = (name) => ({
    name,
    type: { tensorType: { elemType: TensorProto.DataType.FLOAT } },
  });
  const node = {
    opType: OP_TYPES[job.op],
    input: inputs,
    output: ['y'],
    attribute: attributesOf(job),
  };
  const graph = { name: job.op, node: [node], input: inputs.map(float), output: [float('y')] };
  return ModelProto.encode({ irVersion: 10, opsetImport: [{ version: 22 }], graph }).finish();
}

export const onnxruntime = {
  name: 'ONNX Runtime',
  options: { layout: 'nchw', filterLayout: undefined, activation: undefined },

  accepts(spec) {
    const automatic = ['same', 'same-lower'].includes(spec.options.padding);
    return slidesOf(spec).every(({ cells, taps, stride, dilation, before, after }) => {
      // Its automatic padding ignores dilation, and goes negative where the stride skips cells.
      if (automatic && (dilation > 1 || stride > taps)) return false;
      // It refuses or gives a finite maximum for a window that holds no input cell.
      return spec.kernel || (before < taps && after < taps && dilation <= cells);
    });
  },

  async run(job) {
    const { input, filter, options } = job;
    const feeds = { x: new Tensor(input.data, input.shape) };
    if (filter) feeds.w = new Tensor(filter.data, filter.shape);
    if (options.bias) feeds.b = new Tensor(options.bias);
    const model = new Uint8Array(oneNodeModel(job, Object.keys(feeds)));
    const session = await InferenceSession.create(model);
    const { y } = await session.run(feeds);
    await session.release();
    return { data: y.data, shape: y.dims };
  },
};
