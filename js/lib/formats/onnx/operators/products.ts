import type { GraphValue } from '../../../plans/graph.ts';
import { countOf } from '../../../tensors.ts';
import { checkRank } from '../call.ts';
import type { Operator, Operators } from '../node.ts';

const gemm: Operator = (node) => {
  const [alpha, beta] = [node.float('alpha', 1), node.float('beta', 1)];
  const [turnsA, turnsB] = [node.flag('transA'), node.flag('transB')];
  return (call) => {
    const turned = (x: GraphValue, turns: boolean) => (turns ? call.transpose(x, [1, 0]) : x);
    const [a, b] = [turned(call.value(0), turnsA), call.value(1)];
    checkRank('A', a, 2);
    const columns = checkRank('B', b, 2)[turnsB ? 0 : 1];
    const c = call.has(2) && beta !== 0 ? call.scale(call.value(2), beta) : undefined;
    let product;
    if (b.isConstant && b.dtype === 'float32' && countOf(b.shape) > 0) {
      const isBias = c?.isConstant && c.shape.at(-1) === columns && countOf(c.shape) === columns;
      const filterLayout = turnsB ? 'ohwi' : 'hwio';
      product = call.apply('dense', [a, call.scale(b, alpha), isBias ? c : undefined], {
        filterLayout,
      });
      if (isBias) return product;
    } else {
      product = call.scale(call.map('matmul', a, turned(b, turnsB)), alpha);
    }
    return c ? call.map('add', product, c) : product;
  };
};

export const PRODUCTS: Operators = {
  Gemm: gemm,
  MatMul: () => (call) => call.map('matmul', call.value(0), call.value(1)),
};
