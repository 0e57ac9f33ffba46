/** The operators that reduce, normalise or sort along axes. */
import type { GraphValue } from '../../plans/graph.ts';
import { operator, type Call, type Operator, type Operators } from './call.ts';
import { axesOf } from './shape-operators.ts';

const SMALLEST_NORM = 1e-6;

const reduction = (name: string): Operator =>
  operator(
    2,
    (call) => {
      const x = call.value();
      const [axes, keepsDimensions] = [axesOf(call.integers(1), x), call.fields[0] !== 0];
      return call.finish(name, [x], { axes, keepsDimensions });
    },
    [27, 'b'],
  );

const extreme = (name: string): Operator =>
  operator(2, (call) =>
    call.asOutput(call.finish(name, [call.value()], { axis: call.integer(1) })),
  );

function softmax(call: Call): GraphValue {
  const [x, beta] = [call.value(), call.fields[0]];
  return beta > 0
    ? call.finish('softmax', [x], { axis: -1, beta })
    : call.finish('softmax', [call.compute('mul', x, beta)], { axis: -1, beta: 1 });
}

function l2Normalization(call: Call): GraphValue {
  const x = call.value();
  const squares = call.compute('mul', x, x);
  const sum = call.graph.apply('reduceSum', [squares], { axes: [-1], keepsDimensions: true });
  return call.finish('div', [x, call.compute('maximum', call.compute('sqrt', sum), SMALLEST_NORM)]);
}

function localResponseNormalization(call: Call): GraphValue {
  const [radius, bias, alpha, beta] = call.fields;
  const attributes = { axis: -1, before: [radius], after: [radius], alpha, beta };
  return call.finish('localResponseNorm', [call.value(), call.graph.scalar(bias)], attributes);
}

function cumulativeSum(call: Call): GraphValue {
  const [exclusive, reverses] = call.fields.map(Boolean);
  const attributes = { axis: call.integer(1), exclusive, reverses };
  return call.finish('cumulativeSum', [call.value()], attributes);
}

function topK(call: Call): GraphValue[] {
  const attributes = { axis: -1, count: call.integer(1) };
  const [values, indices] = call.graph.applyAll('topK', [call.value()], attributes);
  return [values, call.asOutput(indices, 1)];
}

export const LINE_OPERATORS: Operators = {
  MEAN: reduction('reduceMean'),
  SUM: reduction('reduceSum'),
  REDUCE_PROD: reduction('reduceProduct'),
  REDUCE_MAX: reduction('reduceMax'),
  REDUCE_MIN: reduction('reduceMin'),
  REDUCE_ANY: reduction('reduceMax'),
  REDUCE_ALL: reduction('reduceMin'),
  ARG_MAX: extreme('argMax'),
  ARG_MIN: extreme('argMin'),
  TOPK_V2: { inputs: 2, outputs: 2, add: topK },
  CUMSUM: operator(2, cumulativeSum, [102, 'bb']),
  SOFTMAX: operator(1, softmax, [9, 'f']),
  LOG_SOFTMAX: operator(1, (call) =>
    call.finish('logSoftmax', [call.value()], { axis: -1, beta: 1 }),
  ),
  L2_NORMALIZATION: operator(1, l2Normalization, [12, 'a']),
  LOCAL_RESPONSE_NORMALIZATION: operator(1, localResponseNormalization, [13, 'ifff']),
};
