import type { GraphValue } from '../../../plans/graph.ts';
import { checkRank, type Call } from '../call.ts';
import type { Operator, Operators } from '../node.ts';
import { FLOAT_MAX } from './elementwise.ts';

/** Applies one of lanewise's reductions over the node's axes. */
type Reduce = (name: string, x: GraphValue, keepsDimensions?: boolean) => GraphValue;

const reduction =
  (compute: (x: GraphValue, reduce: Reduce, call: Call) => GraphValue): Operator =>
  (node) => {
    const axesOf = node.listOrInput('axes', 1);
    const [keeps, noneMeansNone] = [node.flag('keepdims', 1), node.flag('noop_with_empty_axes')];
    return (call) => {
      const x = call.value(0);
      const given = axesOf(call) ?? [];
      const axes = given.length > 0 || noneMeansNone ? given : [...x.shape.keys()];
      const reduce: Reduce = (name, value, keepsDimensions = keeps) =>
        call.apply(name, [value], { axes, keepsDimensions });
      return compute(x, reduce, call);
    };
  };

const plain = (name: string): Operator => reduction((x, reduce) => reduce(name, x));

/** The largest value is taken off first, so that nothing overflows. */
function logSumExp(x: GraphValue, reduce: Reduce, call: Call): GraphValue {
  // An infinity less itself would be NaN.
  const shift = call.apply('clamp', [reduce('reduceMax', x, true)], {
    clamp: [-FLOAT_MAX, FLOAT_MAX],
  });
  const logs = call.map('log', reduce('reduceSum', call.map('exp', call.map('sub', x, shift))));
  return call.map('add', logs, call.reshape(shift, logs.shape));
}

const globalPool =
  (name: string): Operator =>
  () =>
  (call) => {
    const x = call.value(0);
    const axes = [...checkRank('the input', x, 2, Infinity).keys()].slice(2);
    if (name === 'reduceMean' && axes.length === 2) {
      return call.apply('mean', [x], { layout: 'nchw', keepsDimensions: true });
    }
    return call.apply(name, [x], { axes, keepsDimensions: true });
  };

export const REDUCTIONS: Operators = {
  ReduceSum: plain('reduceSum'),
  ReduceMean: plain('reduceMean'),
  ReduceProd: plain('reduceProduct'),
  ReduceMax: plain('reduceMax'),
  ReduceMin: plain('reduceMin'),
  ReduceL1: reduction((x, reduce, call) => reduce('reduceSum', call.map('abs', x))),
  ReduceSumSquare: reduction((x, reduce, call) => reduce('reduceSum', call.map('mul', x, x))),
  ReduceL2: reduction((given, reduce, call) =>
    call.inFloats(given, (x) => call.map('sqrt', reduce('reduceSum', call.map('mul', x, x)))),
  ),
  ReduceLogSumExp: reduction((given, reduce, call) =>
    call.inFloats(given, (x) => logSumExp(x, reduce, call)),
  ),
  GlobalAveragePool: globalPool('reduceMean'),
  GlobalMaxPool: globalPool('reduceMax'),
};
