import { getThreadsCount, setThreadsCount, setWasmPaths } from '@tensorflow/tfjs-backend-wasm';
import * as tf from '@tensorflow/tfjs-core';
import { hasFilter } from '../layer.ts';
import type { Floats, Problem } from '../problem.ts';
import type { Peer, Session } from './peer.ts';

function setUp({ layer, input, filter: { hwio }, bias }: Problem): Session {
  const { op, k, kh, s, d, padding } = layer;
  const upload = (): tf.Tensor4D => tf.tensor4d(input.nhwc.data, input.nhwc.shape);
  // The backend keeps its packed weights for as long as these very tensors live.
  const weights = hasFilter(layer)
    ? { filter: tf.tensor4d(hwio.data, hwio.shape), bias: tf.tensor1d(bias) }
    : undefined;
  const apply = (x: tf.Tensor4D): tf.Tensor4D => {
    if (!weights) return (op === 'maxpool' ? tf.maxPool : tf.avgPool)(x, [kh, k], s, padding);
    const convolve = op === 'conv' ? tf.fused.conv2d : tf.fused.depthwiseConv2d;
    return convolve({
      x,
      filter: weights.filter,
      bias: weights.bias,
      strides: s,
      dilations: d,
      pad: padding,
      activation: 'relu6',
    });
  };
  let residentInput: tf.Tensor4D | undefined;
  return {
    resident: () => {
      apply((residentInput ??= upload())).dispose();
    },
    call() {
      const x = upload();
      const y = apply(x);
      const data = y.dataSync() as Floats;
      x.dispose();
      y.dispose();
      return data;
    },
    dispose: () => {
      tf.dispose([weights, residentInput]);
    },
  };
}

/** It uses at most half of the cores that the browser reports, so it is told of more. */
function startWithThreads(threads: number): Promise<boolean> {
  setThreadsCount(threads);
  const count = 'hardwareConcurrency';
  Object.defineProperty(navigator, count, { value: 2 * threads, configurable: true });
  return tf.setBackend('wasm').finally(() => Reflect.deleteProperty(navigator, count));
}

/** Comes before loading. */
export const turnOffSimd = (): void => tf.env().set('WASM_HAS_SIMD_SUPPORT', false);

export async function loadTfjs(wasmFolder?: string, threads = 1): Promise<Peer> {
  if (wasmFolder) setWasmPaths(wasmFolder);
  if (threads === 1) tf.env().set('WASM_HAS_MULTITHREAD_SUPPORT', false);
  if (!(await (threads > 1 ? startWithThreads(threads) : tf.setBackend('wasm'))))
    throw new Error('TensorFlow.js could not load its wasm');
  return {
    name: 'tfjs',
    layout: 'nhwc',
    threads: getThreadsCount(),
    supports: (layer) =>
      layer.groups === 1 && (layer.d === 1 || (hasFilter(layer) && layer.s === 1)),
    prepare: (problem) => () => setUp(problem),
  };
}
