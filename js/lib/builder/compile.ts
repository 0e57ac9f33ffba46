/** `compile`: hands a builder to the caller's function, and makes a plan of what that returns. */
import { DATA_TYPES } from '../arrays.ts';
import { checkBoolean, checkFields, checkName, checkNumber, checkOptions } from '../checks.ts';
import { INT32_MAX, isObject } from '../checks.ts';
import type { Engine } from '../engine.ts';
import { wrongType, wrongValue } from '../errors.ts';
import { MAX_RANK } from '../exports.ts';
import { Graph, type GraphValue } from '../plans/graph.ts';
import { makePlan, type AnyPlan } from '../plans/plan.ts';
import { checkShape, checkTensor, LAYOUTS } from '../tensors.ts';
import type { Builder, DataType, Quantization, Value } from '../types.ts';
import { ARITHMETIC_METHODS } from './arithmetic.ts';
import { fixedRunner, type NamedValue } from './fixed-runner.ts';
import { INDEX_METHODS } from './indices.ts';
import { LAYER_METHODS } from './layers.ts';
import { MOVE_METHODS } from './moves.ts';
import { asMethods, methodOf, type Method, type Operands } from './operator.ts';
import { IMAGE_OPERATORS, WINDOW_OPERATORS } from './windows.ts';

const METHODS = {
  ...asMethods({ ...WINDOW_OPERATORS, ...IMAGE_OPERATORS }, methodOf),
  ...ARITHMETIC_METHODS,
  ...MOVE_METHODS,
  ...INDEX_METHODS,
  ...LAYER_METHODS,
  constant: (take, tensor) => take.operand('constant', tensor),
} satisfies Record<Exclude<keyof Builder, 'input' | 'output'>, Method>;

function checkPortName(name: unknown): string | undefined {
  if (name === undefined || typeof name === 'string') return name;
  throw wrongType('name', name, 'a string');
}

const INTEGER_RANGES: Partial<Record<DataType, [least: number, most: number]>> = {
  int8: [-128, 127],
  uint8: [0, 255],
  int32: [-INT32_MAX - 1, INT32_MAX],
  bool: [0, 1],
};

function holds(dtype: DataType, number: number): boolean {
  const [least, most] = INTEGER_RANGES[dtype] ?? [-(2 ** 63), 2 ** 63];
  return Number.isInteger(number) && number >= least && number <= most;
}

function checkQuantization(given: unknown, dtype: DataType): Quantization | undefined {
  if (given === undefined) return undefined;
  const fields = checkFields('quantization', given, ['scale', 'zeroPoint']);
  checkName("a quantised port's dtype", dtype, ['int8', 'uint8', 'int32']);
  const scale = checkNumber('scale', fields.scale, 1);
  if (!(scale > 0 && scale < Infinity)) throw wrongValue('scale', scale, 'positive and finite');
  const zeroPoint = checkNumber('zeroPoint', fields.zeroPoint, 0);
  if (holds(dtype, zeroPoint)) return { scale, zeroPoint };
  throw wrongValue('zeroPoint', zeroPoint, `a number that dtype '${dtype}' holds`);
}

function checkSkippedPasses(engine: Engine, options: unknown): readonly string[] {
  const { fuse = true, skip = [] } = checkOptions('compile', options, ['fuse', 'skip']);
  if (!Array.isArray(skip)) throw wrongType('skip', skip, 'an array of names');
  const optional = engine.vocabulary.passes.filter((pass) => pass !== 'prune');
  const named = Array.from(
    skip,
    (pass) => checkName('each of skip', pass ?? null, optional) as string,
  );
  return checkBoolean('fuse', fuse) ? named : optional;
}

/** A number is a constant of one element, in the dtype of the integers that it is combined with. */
function addNumber(graph: Graph, name: string, number: number, like?: GraphValue): GraphValue {
  const isInteger = like && !like.dtype.startsWith('float');
  const shape = like?.shape.length === 0 ? [] : [1];
  if (!isInteger) return graph.numbers([number], 'float32', shape);
  if (holds(like.dtype, number)) return graph.numbers([number], like.dtype, shape);
  throw wrongValue(name, number, `a number that dtype '${like.dtype}' holds`);
}

export function compile(engine: Engine, build: unknown, options: unknown): AnyPlan {
  if (typeof build !== 'function') throw wrongType("compile's argument", build, 'a function');
  const graph = new Graph(engine, { skip: checkSkippedPasses(engine, options) });
  const values = new Map<unknown, GraphValue>();
  const outputPorts = new Map<unknown, Partial<NamedValue>>();
  const inputs: NamedValue[] = [];
  let isOpen = true;

  function checkOpen(): void {
    if (!isOpen) throw new TypeError('a builder works only until its compile callback returns');
  }

  function wrap(made: GraphValue): Value {
    const value = Object.freeze({ shape: Object.freeze([...made.shape]), dtype: made.dtype });
    values.set(value, made);
    return value;
  }

  const take: Operands = {
    graph,
    value(name, given) {
      const value = values.get(given);
      if (!value) throw wrongType(name, given, "a value from this plan's builder");
      return value;
    },
    operand(name, given, like) {
      if (typeof given === 'number') return addNumber(graph, name, given, values.get(like));
      // Values have a shape but no data.
      if (isObject(given) && 'shape' in given && !('data' in given)) return take.value(name, given);
      const { data, shape, dtype, layout } = checkTensor(name, given, 0, MAX_RANK, 0);
      return graph.constant(data, shape, dtype, { layout, name });
    },
  };

  const builder = {
    ...asMethods(METHODS, (method: Method) => (...given: unknown[]) => {
      checkOpen();
      const made = method(take, ...given);
      return Array.isArray(made) ? made.map(wrap) : wrap(made);
    }),
    input(shape: unknown, given: unknown): Value {
      checkOpen();
      const fields = checkOptions('input', given, ['dtype', 'layout', 'name', 'quantization']);
      const name = checkPortName(fields.name) ?? `input${inputs.length}`;
      const dtype = checkName('dtype', fields.dtype, DATA_TYPES) ?? 'float32';
      const quantization = checkQuantization(fields.quantization, dtype);
      const layout = checkName('layout', fields.layout, LAYOUTS);
      const value = graph.input(checkShape('shape', shape, 0, MAX_RANK, 0), dtype, layout);
      inputs.push({ name, value, quantization });
      return wrap(value);
    },
    output(value: unknown, given: unknown): Value {
      checkOpen();
      const named = wrap(take.value('value', value));
      const { name, quantization } = checkOptions('output', given, ['name', 'quantization']);
      outputPorts.set(named, {
        name: checkPortName(name),
        quantization: checkQuantization(quantization, named.dtype),
      });
      return named;
    },
  };

  try {
    const returned = (build as (builder: unknown) => unknown)(builder);
    const results: unknown[] = Array.isArray(returned) ? returned : [returned];
    const what = 'what the compile callback returns';
    if (results.length === 0) throw wrongValue(what, returned, 'at least one output value');
    const outputs = Array.from(results, (result, index) => {
      const { name = `output${index}`, quantization } = outputPorts.get(result) ?? {};
      return { name, value: take.value(what, result), quantization };
    });
    return makePlan(fixedRunner(graph, inputs, outputs));
  } catch (error) {
    graph.dispose();
    throw error;
  } finally {
    isOpen = false;
  }
}
