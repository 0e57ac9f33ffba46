/** What is behind a builder's plan: one program, whose shapes never change. */
import type { Graph, GraphValue } from '../plans/graph.ts';
import type { Runner } from '../plans/plan.ts';
import type { PortInfo } from '../plans/port.ts';
import { portTypeOf, Program } from '../plans/program.ts';
import { Slot } from '../plans/slot.ts';
import type { Quantization } from '../types.ts';

export interface NamedValue {
  name: string;
  value: GraphValue;
  quantization?: Quantization;
}

const infoOf = ({ name, value, quantization }: NamedValue): PortInfo => ({
  name,
  dtype: value.dtype,
  signature: value.shape,
  quantization,
});

function makeProgram(graph: Graph, inputs: NamedValue[], outputs: NamedValue[]): Program {
  const results = outputs.map(({ value }) => value);
  const slots: Slot[] = [];
  graph.finish(results);
  try {
    for (const { value } of inputs)
      slots.push(new Slot(graph.engine, portTypeOf(graph, value, 'nhwc')));
    const program = new Program(graph, slots, results);
    for (const slot of slots) slot.clear();
    return program;
  } catch (error) {
    for (const slot of slots) slot.dispose();
    throw error;
  }
}

function repeatedNameIn(ports: NamedValue[]): string | undefined {
  const ids = new Map(ports.map(({ name, value }) => [name, value.id]));
  return ports.find(({ name, value }) => ids.get(name) !== value.id)?.name;
}

export function fixedRunner(graph: Graph, inputs: NamedValue[], outputs: NamedValue[]): Runner {
  const program = makeProgram(graph, inputs, outputs);
  return {
    inputs: inputs.map(infoOf),
    outputs: outputs.map(infoOf),
    repeatedName: repeatedNameIn(inputs) ?? repeatedNameIn(outputs),
    inputSlot: (index) => program.inputs[index],
    outputSlot: (index) => program.outputs[index],
    enter: () => graph.enter(),
    invoke: () => program.run(),
    profile: () => program.profile(),
    dispose() {
      program.dispose();
      for (const slot of program.inputs) slot.dispose();
    },
  };
}
