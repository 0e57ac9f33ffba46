import { compile } from './builder.ts';
import { DISPOSE } from './disposal.ts';
import type { Engine } from './engine.ts';
import { Graph } from './graph.ts';
import { eachOperator, type Operator } from './operators.ts';
import { checkTensor, copyOf, countOf } from './tensors.ts';
import type { Build, Lanewise, Tensor } from './types.ts';

/** One call is a plan of one operator, run once. */
const oneCall =
  (engine: Engine, operator: Operator) =>
  (input: unknown, first: unknown, second?: unknown): Tensor => {
    const { data, shape, layout } = checkTensor('input', input);
    const graph = new Graph(engine);
    try {
      const result = operator(graph, graph.input(shape, layout), first, second);
      graph.finish([result], false);
      engine.view(graph.portAddress(0), data.length).set(data);
      graph.invoke();
      const type = graph.typeOf(result);
      return { data: copyOf(engine.view(graph.portAddress(1), countOf(type.shape))), ...type };
    } finally {
      graph.dispose();
    }
  };

export function makeInstance(engine: Engine, build: Build): Lanewise {
  function dispose(): void {
    engine.dispose();
  }
  return {
    build,
    threads: 1,
    get bytesInUse() {
      return engine.isDisposed ? 0 : engine.exports.bytesInUse() >>> 0;
    },
    ...eachOperator((operator) => oneCall(engine, operator)),
    compile: (describe) => compile(engine, describe),
    dispose,
    [DISPOSE]: dispose,
  };
}
