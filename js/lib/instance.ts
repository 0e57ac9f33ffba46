import { copyOf, dataTypeCode, kindOf } from './arrays.ts';
import { compile } from './builder.ts';
import { DISPOSE } from './disposal.ts';
import type { Engine } from './engine.ts';
import { Graph } from './graph.ts';
import { asMethods, OPERATORS, type Operator } from './operators.ts';
import { checkLength, checkTensor, countOf } from './tensors.ts';
import type { Build, Lanewise, Tensor, TensorData, TensorLike } from './types.ts';

/** One call is a plan of one operator, run once. */
const oneCall =
  (engine: Engine, operator: Operator) =>
  <Data extends TensorData>(
    input: TensorLike<Data>,
    first: unknown,
    second?: unknown,
  ): Tensor<Data> => {
    const { data, shape, layout } = checkTensor('input', input, 4, 4);
    const graph = new Graph(engine, { runsOnce: true });
    try {
      const result = operator(
        graph,
        graph.tensor(shape, layout, dataTypeCode(data)),
        first,
        second,
      );
      graph.finish([result]);
      checkLength('input.data', data.length, shape);
      engine.view(kindOf(data), graph.portAddress(0), countOf(shape)).set(data);
      graph.invoke();
      const type = graph.typeOf(result);
      return {
        data: copyOf(engine.view(kindOf(data), graph.portAddress(1), countOf(type.shape))) as Data,
        ...type,
      };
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
    threads: engine.threads,
    get bytesInUse() {
      return engine.hasEnded ? 0 : engine.exports.bytesInUse() >>> 0;
    },
    ...asMethods(OPERATORS, (operator) => oneCall(engine, operator)),
    compile: (describe, options) => compile(engine, describe, options),
    dispose,
    [DISPOSE]: dispose,
  };
}
