import type { GraphValue } from '../../../plans/graph.ts';
import { axisOf } from '../../../plans/shapes.ts';
import { countOf } from '../../../tensors.ts';
import { checkRank, type Call } from '../call.ts';
import type { Node, Operator, Operators } from '../node.ts';
import { invalid } from '../refusals.ts';

/** Statistics are always taken in float32, whatever `stash_type` says. */
function epsilonOf(node: Node): number {
  node.ignore('stash_type');
  return node.float('epsilon', 1e-5);
}

/** Lays a list with a value for each channel along axis 1 of x. */
const alongChannels = (call: Call, list: GraphValue, x: GraphValue): GraphValue =>
  call.reshape(
    list,
    checkRank('the input', x, 2, Infinity).map((size, axis) => (axis === 1 ? size : 1)),
  );

const batchNorm: Operator = (node) => {
  node.ignore('momentum');
  const [epsilon, isSpatial] = [epsilonOf(node), node.flag('spatial', 1)];
  if (node.flag('training_mode') || node.outputs.slice(1).some(Boolean)) {
    return node.lack('BatchNormalization in training mode');
  }
  return (call) => {
    const [x, gain, bias, mean, variance] = [0, 1, 2, 3, 4].map((position) => call.value(position));
    const scale = call.map('div', gain, call.map('sqrt', call.map('add', variance, epsilon)));
    const shift = call.map('sub', bias, call.map('mul', mean, scale));
    const laid = (list: GraphValue) =>
      isSpatial && x.shape.length > 1 ? alongChannels(call, list, x) : list;
    return call.map('add', call.map('mul', x, laid(scale)), laid(shift));
  };
};

const instanceNorm: Operator = (node) => {
  const alpha = epsilonOf(node);
  return (call) => {
    const x = call.value(0);
    const count = checkRank('the input', x, 3, Infinity).length - 2;
    const weights = [1, 2].map((position) => alongChannels(call, call.value(position), x));
    return call.apply('layerNorm', [x, ...weights], { axis: 2, count, alpha });
  };
};

const groupNorm: Operator = (node) => {
  const [alpha, groups] = [epsilonOf(node), node.int('num_groups')];
  return (call) => {
    const x = call.value(0);
    const [batch, channels] = checkRank('the input', x, 2, Infinity);
    if (channels % groups !== 0)
      throw new RangeError(`${groups} groups do not divide ${channels} channels`);
    const grouped = call.reshape(x, [batch, groups, countOf(x.shape.slice(1)) / groups]);
    const normal = call.reshape(call.apply('layerNorm', [grouped], { axis: 2, alpha }), x.shape);
    // Before opset 21 these have a value for each group.
    const [scale, shift] = [1, 2].map((position) => {
      const table = call.reshape(call.value(position), [groups, -1]);
      return alongChannels(
        call,
        call.apply('expand', [table], { shape: [groups, channels / groups] }),
        x,
      );
    });
    return call.map('add', call.map('mul', normal, scale), shift);
  };
};

const layerNorm =
  (name: string): Operator =>
  (node) => {
    const [alpha, given] = [epsilonOf(node), node.int('axis', -1)];
    const givesStatistics = node.outputs.length > 1;
    return (call) => {
      const x = call.value(0);
      const axis = axisOf(given, x.shape.length);
      const count = x.shape.length - axis;
      const y = call.apply(name, [x, call.value(1), call.optional(2)], { axis, count, alpha });
      if (!givesStatistics) return y;
      const lines = { axes: [...x.shape.keys()].slice(axis), keepsDimensions: true };
      const mean = call.apply('reduceMean', [x], lines);
      const centred = call.map('sub', x, mean);
      const variance = call.apply('reduceMean', [call.map('mul', centred, centred)], lines);
      return [y, mean, call.map('reciprocal', call.map('sqrt', call.map('add', variance, alpha)))];
    };
  };

const lpNorm: Operator = (node) => {
  const [axis, order] = [node.int('axis', -1), node.int('p', 2)];
  if (order !== 1 && order !== 2) throw invalid(`${node.label} must have a p of 1 or 2`);
  return (call) => {
    const x = call.value(0);
    const terms = order === 1 ? call.map('abs', x) : call.map('mul', x, x);
    const sum = call.apply('reduceSum', [terms], { axes: [axis], keepsDimensions: true });
    const norm = order === 1 ? sum : call.map('sqrt', sum);
    // A line of zeros stays one.
    return call.map('div', x, call.map('where', call.map('equal', norm, 0), Infinity, norm));
  };
};

const localResponseNorm: Operator = (node) => {
  const [size, bias] = [node.int('size'), node.float('bias', 1)];
  const attributes = {
    axis: 1,
    before: [Math.floor((size - 1) / 2)],
    after: [Math.ceil((size - 1) / 2)],
    alpha: node.float('alpha', 1e-4) / size,
    beta: node.float('beta', 0.75),
  };
  return (call) => call.apply('localResponseNorm', [call.value(0), bias], attributes);
};

const softmax =
  (name: string): Operator =>
  (node) => {
    // Before opset 13, all axes from this one on make one line.
    const takesRest = node.opset < 13;
    const given = node.int('axis', takesRest ? 1 : -1);
    return (call) => {
      const x = call.value(0);
      const axis = axisOf(given, x.shape.length);
      return call.apply(name, [x], { axis, count: takesRest ? x.shape.length - axis : 1, beta: 1 });
    };
  };

export const NORMS: Operators = {
  BatchNormalization: batchNorm,
  InstanceNormalization: instanceNorm,
  GroupNormalization: groupNorm,
  LayerNormalization: layerNorm('layerNorm'),
  RMSNormalization: layerNorm('rmsNorm'),
  LpNormalization: lpNorm,
  LRN: localResponseNorm,
  Softmax: softmax('softmax'),
  LogSoftmax: softmax('logSoftmax'),
};
