/** `compile`: hands a builder to the caller's function, and makes a plan of what that returns. */
import { DATA_TYPES, dataTypeCode } from './arrays.ts';
import { checkBoolean, checkChoice, checkOptions, isObject } from './checks.ts';
import type { Engine } from './engine.ts';
import { wrongType, wrongValue } from './errors.ts';
import { MAX_RANK } from './exports.ts';
import { Graph } from './graph.ts';
import { arithmetic, concat, NETWORK_OPERATORS } from './network.ts';
import { asMethods, OPERATORS } from './operators.ts';
import { makePlan, type NamedValue } from './plan.ts';
import { checkShape, checkTensor, LAYOUTS } from './tensors.ts';
import type { Builder, Plan, Value } from './types.ts';

function checkName(name: unknown): string | undefined {
  if (name === undefined || typeof name === 'string') return name;
  throw wrongType('name', name, 'a string');
}

export function compile(engine: Engine, build: unknown, options: unknown): Plan {
  if (typeof build !== 'function') throw wrongType("compile's argument", build, 'a function');
  const { fuse = true } = checkOptions('compile', options, ['fuse']);
  const graph = new Graph(engine, { unfused: !checkBoolean('fuse', fuse) });
  const numbers = new Map<unknown, number>();
  const outputNames = new Map<unknown, string | undefined>();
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

  function addInput(shape: unknown, given: unknown): number {
    const fields = checkOptions('input', given, ['dtype', 'layout', 'name']);
    const name = checkName(fields.name) ?? `input${inputs.length}`;
    const dtype = Math.max(checkChoice('dtype', fields.dtype, DATA_TYPES) - 1, 0);
    const layout = checkChoice('layout', fields.layout, LAYOUTS);
    const value = graph.tensor(checkShape('shape', shape, 1, MAX_RANK), layout, dtype);
    inputs.push({ name, value });
    return value;
  }

  function addConstant(name: string, given: unknown): number {
    const tensor = typeof given === 'number' ? { data: Float32Array.of(given), shape: [] } : given;
    const { data, shape, layout } = checkTensor(name, tensor, 0, MAX_RANK);
    return engine.withCopy(name, data, (address) =>
      graph.tensor(shape.length ? shape : [1], layout, dataTypeCode(data), address),
    );
  }

  /** Values have a shape but no data. */
  const operand = (name: string, given: unknown): number =>
    isObject(given) && 'shape' in given && !('data' in given)
      ? numberOf(name, given)
      : addConstant(name, given);

  const binary =
    (name: string, kind: number): Builder['add'] =>
    (a, b, given) =>
      wrap(() => arithmetic(graph, name, kind, operand('a', a), operand('b', b), given));

  const builder: Builder = {
    input: (shape, given) => wrap(() => addInput(shape, given)),
    constant: (tensor) => wrap(() => addConstant('constant', tensor)),
    output(value, given) {
      const named = wrap(() => numberOf('value', value));
      outputNames.set(named, checkName(checkOptions('output', given, ['name']).name));
      return named;
    },
    add: binary('add', 0),
    sub: binary('sub', 1),
    mul: binary('mul', 2),
    prelu: (input, slope) =>
      wrap(() => {
        const sides = [numberOf('input', input), operand('slope', slope)] as const;
        return graph.add((exports, plan) => exports.addPrelu(plan, ...sides));
      }),
    concat: (values: unknown, given) =>
      wrap(() => {
        if (!Array.isArray(values)) throw wrongType("concat's values", values, 'an array');
        return concat(
          graph,
          Array.from(values, (value) => operand('each value', value)),
          given,
        );
      }),
    ...asMethods(
      { ...OPERATORS, ...NETWORK_OPERATORS },
      (operator) => (input: unknown, first?: unknown, second?: unknown) =>
        wrap(() => operator(graph, numberOf('input', input), first, second)),
    ),
  };

  try {
    const returned = (build as (builder: Builder) => unknown)(builder);
    const results: unknown[] = Array.isArray(returned) ? returned : [returned];
    const what = 'what the compile callback returns';
    if (results.length === 0) throw wrongValue(what, returned, 'at least one output value');
    const outputs = Array.from(results, (result, index) => ({
      name: outputNames.get(result) ?? `output${index}`,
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
