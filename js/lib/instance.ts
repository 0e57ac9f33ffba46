import { copyOf, kindOf } from './arrays.ts';
import { compile } from './builder/compile.ts';
import { asMethods, type Operator } from './builder/operator.ts';
import { WINDOW_OPERATORS } from './builder/windows.ts';
import { DISPOSE } from './disposal.ts';
import type { Engine } from './engine.ts';
import { compileModel } from './models/compile.ts';
import { COMPILE_MODEL, type ModelCompiler } from './models/model.ts';
import { Graph } from './plans/graph.ts';
import { Program } from './plans/program.ts';
import { Slot } from './plans/slot.ts';
import { checkFloats, checkLength } from './tensors.ts';
import type { Build, Lanewise, Tensor, TensorData, TensorLike } from './types.ts';

/** One call is a plan of one operator, run once. */
const oneCall =
  (engine: Engine, operator: Operator) =>
  <Data extends TensorData>(
    input: TensorLike<Data>,
    first: unknown,
    second?: unknown,
  ): Tensor<Data> => {
    const { data, shape, dtype, layout } = checkFloats('input', input, 4);
    const graph = new Graph(engine, { runsOnce: true });
    let source: Slot | undefined, program: Program | undefined;
    try {
      const result = operator(graph, graph.input(shape, dtype, layout), first, second);
      checkLength('input.data', data.length, shape);
      graph.finish([result]);
      source = new Slot(engine, { shape, dtype, layout: null });
      program = new Program(graph, [source], [result]);
      source.store(data);
      program.run();
      const [output] = program.outputs;
      const { type } = output;
      return {
        data: copyOf(output.view(kindOf(data))) as Data,
        shape: type.shape,
        dtype,
        layout: type.layout,
      };
    } finally {
      source?.dispose();
      (program ?? graph).dispose();
    }
  };

export function makeInstance(engine: Engine, build: Build): Lanewise & ModelCompiler {
  function dispose(): void {
    engine.dispose();
  }
  return {
    build,
    threads: engine.threads,
    get bytesInUse() {
      return engine.hasEnded ? 0 : engine.exports.bytesInUse() >>> 0;
    },
    ...asMethods(WINDOW_OPERATORS, (operator) => oneCall(engine, operator)),
    compile: ((describe, options) => compile(engine, describe, options)) as Lanewise['compile'],
    [COMPILE_MODEL]: (reader, file, options) => compileModel(engine, reader, file, options),
    dispose,
    [DISPOSE]: dispose,
  };
}
