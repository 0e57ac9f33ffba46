/** `compile`: hands a builder to the caller's function, and makes a plan of what that returns. */
import { DATA_TYPES } from './arrays.ts';
import { checkChoice, checkFields } from './checks.ts';
import type { Engine } from './engine.ts';
import { wrongType, wrongValue } from './errors.ts';
import { Graph } from './graph.ts';
import { eachOperator } from './operators.ts';
import { makePlan, type NamedValue } from './plan.ts';
import { checkShape, LAYOUTS } from './tensors.ts';
import type { Builder, Plan, Value } from './types.ts';

export function compile(engine: Engine, build: unknown): Plan {
  if (typeof build !== 'function') throw wrongType("compile's argument", build, 'a function');
  const graph = new Graph(engine);
  const numbers = new Map<unknown, number>();
  const inputs: NamedValue[] = [];
  let isOpen = true;

  function wrap(add: () => number): Value {
    if (!isOpen) throw new TypeError('a builder works only until its compile callback returns');
    const number = add();
    const { shape, dtype } = graph.typeOf(number);
    const value = Object.freeze({ shape: Object.freeze(shape), dtype });
    numbers.set(value, number);
    return value;
  }

  function numberOf(name: string, value: unknown): number {
    const number = numbers.get(value);
    if (number === undefined) throw wrongType(name, value, "a value from this plan's builder");
    return number;
  }

  function addInput(shape: unknown, optionsArgument: unknown): number {
    const options = checkFields('the options of input', optionsArgument, [
      'dtype',
      'layout',
      'name',
    ]);
    const { name = `input${String(inputs.length)}` } = options;
    if (typeof name !== 'string') throw wrongType('name', name, 'a string');
    const dtype = Math.max(checkChoice('dtype', options.dtype, DATA_TYPES) - 1, 0);
    const layout = checkChoice('layout', options.layout, LAYOUTS);
    const value = graph.input(checkShape('shape', shape), layout, dtype);
    inputs.push({ name, value });
    return value;
  }

  const builder: Builder = {
    input: (shape, options) => wrap(() => addInput(shape, options)),
    ...eachOperator(
      (operator) => (input: unknown, first: unknown, second?: unknown) =>
        wrap(() => operator(graph, numberOf('input', input), first, second)),
    ),
  };

  try {
    const returned = (build as (builder: Builder) => unknown)(builder);
    const results: unknown[] = Array.isArray(returned) ? returned : [returned];
    const what = 'what the compile callback returns';
    if (results.length === 0) throw wrongValue(what, returned, 'at least one output value');
    const outputs = Array.from(results, (result, index) => ({
      name: `output${String(index)}`,
      value: numberOf(what, result),
    }));
    return makePlan(graph, inputs, outputs);
  } catch (error) {
    graph.dispose();
    throw error;
  } finally {
    isOpen = false;
  }
}
