import '@tensorflow/tfjs-backend-cpu';
import tf from '@tensorflow/tfjs-core';
import { defaultFilterLayout, pair } from '../geometry.js';
import { slidesOf } from '../../cases/jobs.js';

tf.enableProdMode();

const TO_HWIO = { hwio: [0, 1, 2, 3], oihw: [2, 3, 1, 0], ohwi: [1, 2, 3, 0] };

function paddingOf({ padding = 'valid' }) {
  if (typeof padding === 'string') return padding;
  const [h, w] = pair(padding);
  const { top = h, bottom = h, left = w, right = w } = padding;
  return [
    [0, 0],
    [top, bottom],
    [left, right],
    [0, 0],
  ];
}

function convolve(x, { op, filter, options }) {
  const { strides = 1, dilations = 1, groups = 1, bias } = options;
  const order = TO_HWIO[options.filterLayout ?? defaultFilterLayout(options.layout)];
  const weights = tf.transpose(tf.tensor(filter.data, filter.shape), order);
  const rest = [strides, paddingOf(options), 'NHWC', dilations];
  let y;
  if (op === 'dwconv') {
    const [h, w] = weights.shape;
    y = tf.depthwiseConv2d(x, tf.reshape(weights, [h, w, x.shape[3], -1]), ...rest);
  } else {
    const filters = tf.split(weights, groups, 3);
    y = tf.concat(
      tf.split(x, groups, 3).map((part, i) => tf.conv2d(part, filters[i], ...rest)),
      3,
    );
  }
  return bias ? tf.add(y, bias) : y;
}

function pool(x, { op, options }) {
  const { window, strides = window } = options;
  return (op === 'maxpool' ? tf.maxPool : tf.avgPool)(x, window, strides, paddingOf(options));
}

function activate(y, activation = {}) {
  if (typeof activation === 'string') return tf[activation](y);
  return tf.clipByValue(y, activation.min ?? -Infinity, activation.max ?? Infinity);
}

export const tfjs = {
  name: "TensorFlow.js's CPU backend",
  options: { ceil: undefined, countPadding: undefined },

  accepts(spec) {
    const axes = slidesOf(spec);
    const dilated = axes.some(({ dilation }) => dilation > 1);
    if (spec.options.padding === 'same-lower') return false;
    if (spec.kernel) return !dilated || axes.every(({ stride }) => stride === 1);
    return !dilated && axes.every(({ taps, before, after }) => before < taps && after < taps);
  },

  async run(job) {
    const nchw = job.options.layout === 'nchw';
    const result = tf.tidy(() => {
      const input = tf.tensor(job.input.data, job.input.shape);
      const x = nchw ? tf.transpose(input, [0, 2, 3, 1]) : input;
      const y = activate(job.filter ? convolve(x, job) : pool(x, job), job.options.activation);
      return nchw ? tf.transpose(y, [0, 3, 1, 2]) : y;
    });
    const data = await result.data();
    result.dispose();
    return { data, shape: result.shape };
  },
};
