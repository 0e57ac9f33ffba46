import { defaultKind } from './arrays.ts';
import { DISPOSE } from './disposal.ts';
import type { Graph } from './graph.ts';
import { MemoryPort, type Handle } from './port.ts';
import type { Plan, Tensor } from './types.ts';

export interface NamedValue {
  name: string;
  value: number;
}

const abandoned = new FinalizationRegistry<Graph>((graph) => {
  graph.dispose();
});

export function makePlan(graph: Graph, sources: NamedValue[], results: NamedValue[]): Plan {
  graph.finish(results.map(({ value }) => value));
  // The plan, its methods and its ports all hold the handle, so any one of them keeps it alive.
  const handle: Handle = { graph, halves: defaultKind('float16') };
  abandoned.register(handle, graph, handle);
  const ports = [...sources, ...results].map(
    ({ name, value }, index) => new MemoryPort(handle, index, name, graph.typeOf(value)),
  );
  const inputs = Object.freeze(ports.slice(0, sources.length));
  const outputs = Object.freeze(ports.slice(sources.length));

  function invoke(): void {
    handle.graph.invoke();
  }

  function run(...tensors: unknown[]): Tensor[] {
    graph.enter();
    if (tensors.length !== inputs.length) {
      const counts = `${String(inputs.length)}, not ${String(tensors.length)}`;
      throw new TypeError(`run takes one argument for each input: ${counts}`);
    }
    // All are checked first, so that a refusal leaves every input as it was.
    const arrays = inputs.map((port, index) => port.checkSource(tensors[index]));
    for (const [index, port] of inputs.entries()) port.store(arrays[index]);
    invoke();
    return outputs.map((port) => port.toTensor());
  }

  function dispose(): void {
    graph.dispose();
    abandoned.unregister(handle);
  }

  return {
    inputs,
    outputs,
    run,
    invoke,
    profile: () => handle.graph.profile(),
    dispose,
    [DISPOSE]: dispose,
  };
}
