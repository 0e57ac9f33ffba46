import { env, InferenceSession, Tensor } from 'onnxruntime-web';
import { copyJob } from '../copy.ts';
import { axis, groupCount, hasFilter } from '../layer.ts';
import { elementCount, type Floats, type Problem } from '../problem.ts';
import { onnxModel, type OnnxNode } from './onnx-model.ts';
import type { Peer, Session } from './peer.ts';

function describeNode({ layer, input, filter, bias }: Problem): OnnxNode {
  const { op, h, w, k, kh, s, d, padding } = layer;
  const [rows, columns] = [axis(layer, 'h'), axis(layer, 'w')];
  const inputShape = input.nchw.shape;
  const window = {
    kernel_shape: [kh, k],
    strides: [s, s],
    dilations: [d, d],
    pads: [rows.before, columns.before, rows.after, columns.after],
  };
  if (hasFilter(layer)) {
    // What the graph optimiser makes of Conv followed by Clip.
    return {
      opType: 'FusedConv',
      domain: 'com.microsoft',
      attributes: {
        ...window,
        group: groupCount(layer),
        activation: 'Clip',
        activation_params: Float32Array.of(0, 6),
      },
      inputShape,
      initializers: [filter.oihw, { data: bias, shape: [bias.length] }],
    };
  }
  const opType = op === 'maxpool' ? 'MaxPool' : 'AveragePool';
  const wholeImage = padding === 'valid' && kh === h && k === w;
  return wholeImage
    ? { opType: `Global${opType}`, inputShape }
    : { opType, attributes: window, inputShape };
}

async function setUp({ input }: Problem, file: Uint8Array): Promise<Session> {
  const session = await InferenceSession.create(file, {
    executionProviders: ['wasm'],
    graphOptimizationLevel: 'all',
  });
  const call = async (): Promise<Floats> => {
    const { y } = await session.run({ x: new Tensor(input.nchw.data, input.nchw.shape) });
    return y.data as Floats;
  };
  return { resident: () => call(), call, dispose: () => session.release() };
}

export function loadOrt(wasmFolder?: string, threads = 1): Peer {
  env.wasm.wasmPaths = wasmFolder;
  env.wasm.numThreads = threads;
  return {
    name: 'ort',
    layout: 'nchw',
    // It changes the setting if it cannot follow it.
    get threads() {
      return Number(env.wasm.numThreads);
    },
    supports: () => true,
    prepare(problem) {
      const file = onnxModel(describeNode(problem));
      return () => setUp(problem, file);
    },
    // Every run copies the input into the heap, and the output into a new array.
    copies({ input, outputShape }) {
      const copyInput = copyJob(input.nchw.data.length);
      const heapOutput = new Float32Array(elementCount(outputShape)).fill(1);
      return () => {
        copyInput();
        new Float32Array(heapOutput.length).set(heapOutput);
      };
    },
  };
}
