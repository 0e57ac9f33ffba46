/** Operators that take or give indices. */
import { axisOf } from '../../../plans/shapes.ts';
import { countOf } from '../../../tensors.ts';
import { checkRank } from '../call.ts';
import { makeNode, type Node, type Operator, type Operators, type Translate } from '../node.ts';

const REDUCTIONS = {
  none: 'none',
  add: 'add',
  mul: 'mul',
  max: 'maximum',
  min: 'minimum',
} as const;

const gather: Operator = (node) => {
  const given = node.int('axis', 0);
  return (call) => {
    // A table of halves is widened after its rows are picked.
    const [x, indices] = [call.unwidened(0), call.value(1)];
    const axis = axisOf(given, x.shape.length);
    if (!indices.isConstant || countOf(indices.shape) !== 1) {
      return call.apply('gather', [x, indices], { axis });
    }
    const index = call.number(1);
    const picked = call.slice(x, axis, index < 0 ? index + x.shape[axis] : index, 1);
    return call.reshape(picked, x.shape.toSpliced(axis, 1, ...indices.shape));
  };
};

const extreme =
  (name: string): Operator =>
  (node) => {
    const attributes = {
      axis: node.int('axis', 0),
      keepsDimensions: node.flag('keepdims', 1),
      takesLast: node.flag('select_last_index'),
    };
    return (call) => call.apply(name, [call.value(0)], attributes);
  };

/** `find` gives the largest result that there could be, and how much of it counts along `axis`. */
function withCountedResult(
  { label, inputs, outputs }: Node,
  axis: number,
  find: Translate,
): Translate {
  const found = [{ name: 'the padded result' }, { name: 'the count' }];
  const trim: Translate = (call) => call.slice(call.value(0), axis, 0, call.number(1));
  const inline = [makeNode(label, inputs, found, find), makeNode(label, found, outputs, trim)];
  return () => ({ inline });
}

const nonMaxSuppression: Operator = (node) => {
  const centred = node.flag('center_point_box');
  return withCountedResult(node, 0, (call) => {
    const [boxes, scores] = [call.value(0), call.value(1)];
    const count = Math.min(Math.max(call.number(2, 0), 0), checkRank('boxes', boxes, 3)[1]);
    const [alpha, beta] = [call.number(3, 0), call.number(4, -Infinity)];
    return call.graph.applyAll('nonMaxSuppression', [boxes, scores], {
      count,
      alpha,
      beta,
      centred,
    });
  });
};

export const INDEXING: Operators = {
  Gather: gather,
  ArgMax: extreme('argMax'),
  ArgMin: extreme('argMin'),
  NonMaxSuppression: nonMaxSuppression,
  NonZero: (node) =>
    withCountedResult(node, 1, (call) => call.graph.applyAll('nonZero', [call.value(0)])),
  GatherElements(node) {
    const axis = node.int('axis', 0);
    return (call) => call.apply('gatherElements', call.values(), { axis });
  },
  GatherND(node) {
    const count = node.int('batch_dims', 0);
    return (call) => call.apply('gatherND', call.values(), { count });
  },
  ScatterElements(node) {
    const [axis, reduction] = [node.int('axis', 0), node.choice('reduction', REDUCTIONS)];
    return (call) => call.apply('scatterElements', call.values(), { axis, reduction });
  },
  ScatterND(node) {
    const reduction = node.choice('reduction', REDUCTIONS);
    return (call) => call.apply('scatterND', call.values(), { reduction });
  },
  TopK(node) {
    node.ignore('sorted');
    const [axis, smallest] = [node.int('axis', -1), !node.flag('largest', 1)];
    const fixed = node.opset < 10 ? node.int('k') : undefined;
    return (call) =>
      call.graph.applyAll('topK', [call.value(0)], {
        axis,
        smallest,
        count: fixed ?? call.number(1),
      });
  },
  OneHot(node) {
    const axis = node.int('axis', -1);
    return (call) => {
      const [indices, values] = [
        call.cast(call.value(0), 'int64'),
        call.reshape(call.value(2), [2]),
      ];
      const [off, on] = [0, 1].map((index) => call.reshape(call.slice(values, 0, index, 1), []));
      return call.apply('oneHot', [indices, off, on], { axis, count: Math.trunc(call.number(1)) });
    };
  },
  Trilu(node) {
    const upper = node.flag('upper', 1);
    return (call) => {
      const count = Math.min(Math.max(call.number(1, 0), -(2 ** 30)), 2 ** 30);
      return call.apply('triangular', [call.value(0)], { upper, count });
    };
  },
  CumSum(node) {
    const [exclusive, reverses] = [node.flag('exclusive'), node.flag('reverse')];
    return (call) =>
      call.apply('cumulativeSum', [call.value(0)], { axis: call.number(1), exclusive, reverses });
  },
};
