/** Makes a model of what a reader has found in a file. */
import { checkFields, checkName, checkNumber, checkOptions, isObject } from '../checks.ts';
import type { Engine } from '../engine.ts';
import { classOf, invalidModel, unsupported, wrongType, wrongValue } from '../errors.ts';
import { MAX_RANK } from '../exports.ts';
import { makePlan } from '../plans/plan.ts';
import { checkFits } from '../plans/port.ts';
import { checkShape } from '../tensors.ts';
import type { AnyData, Model, Shape } from '../types.ts';
import type { ExternalData, FileModel, ModelNode, ModelPort, Reader } from './model.ts';
import { MOST_NODES } from './model.ts';
import { ModelRunner } from './runner.ts';
import type { Settings } from './stage.ts';

const MODEL_OPTIONS = ['shapes', 'outputs', 'algorithm', 'maxBytes', 'maxOperations'];

function checkBytes(name: string, file: unknown): Uint8Array {
  const isView = ArrayBuffer.isView(file);
  if (!isView && !classOf(file).endsWith('ArrayBuffer')) {
    throw wrongType(name, file, "the file's bytes, as an ArrayBuffer or a view of one");
  }
  // No view can be made of a buffer that has been transferred, which reads as empty.
  if ((file as ArrayBuffer).byteLength === 0) return new Uint8Array();
  return isView
    ? new Uint8Array(file.buffer, file.byteOffset, file.byteLength)
    : new Uint8Array(file as ArrayBuffer);
}

function checkExternalData(given: unknown = {}): ExternalData {
  if (!isObject(given) || classOf(given) !== 'Object') {
    throw wrongType('externalData', given, "an object with each location's bytes");
  }
  return new Map(
    Object.entries(given).map(([location, bytes]) => [
      location,
      checkBytes(`externalData['${location}']`, bytes),
    ]),
  );
}

function checkLimit(name: string, given: unknown, absent: number): number {
  const limit = checkNumber(name, given, absent);
  if (limit <= 0) throw wrongValue(name, given, 'above 0');
  return limit;
}

function checkOutputs(model: FileModel, names: unknown): readonly ModelPort[] {
  if (names === undefined) return model.outputs;
  if (!Array.isArray(names)) throw wrongType('outputs', names, 'an array of names');
  if (names.length === 0) throw wrongValue('outputs', names, 'at least one name');
  return Array.from(names, (name) => {
    if (typeof name !== 'string') throw wrongType('each of outputs', name, 'a string');
    const port = model.portNamed(name);
    if (!port) throw wrongValue('each of outputs', name, "the name of one of the model's tensors");
    return port;
  });
}

/** The shape that is given for each input, if any is. */
function checkShapes(
  name: string,
  inputs: readonly ModelPort[],
  given: unknown,
): (Shape | undefined)[] {
  const shapes = checkFields(
    name,
    given,
    inputs.map(({ tensor }) => tensor.name),
  );
  return inputs.map(({ tensor, signature }) => {
    if (!Object.hasOwn(shapes, tensor.name) || shapes[tensor.name] === undefined) return undefined;
    const shape = checkShape(`the shape of ${tensor.name}`, shapes[tensor.name], 0, MAX_RANK, 0);
    checkFits(tensor.name, shape, signature);
    return shape;
  });
}

function neededNodes(model: FileModel, outputs: readonly ModelPort[]): ModelNode[] {
  const wanted = new Set(outputs.map(({ tensor }) => tensor));
  const needed = model.nodes.toReversed().filter((node) => {
    if (!node.outputs.some((tensor) => tensor && wanted.has(tensor))) return false;
    for (const tensor of node.inputs) if (tensor) wanted.add(tensor);
    return true;
  });
  return needed.reverse();
}

/** Names all that is lacking at once, so that nobody has to find it out one refusal at a time. */
function checkSupport(parts: readonly { lacks?: readonly string[] }[]): void {
  const lacks = new Set(parts.flatMap((part) => part.lacks ?? []));
  if (lacks.size > 0) throw unsupported([...lacks].join(', '));
}

export function compileModel(
  engine: Engine,
  reader: Reader,
  file: unknown,
  givenOptions: unknown,
): Model<AnyData> {
  const options = checkOptions(reader.call, givenOptions, [...MODEL_OPTIONS, ...reader.options]);
  const bytes = checkBytes('the model', file);
  const model = reader.read(bytes, options, checkExternalData(options.externalData));
  const { format, layout, scalarShape, inputs } = model;
  const settings: Settings = {
    format,
    layout,
    scalarShape,
    algorithm: checkName('algorithm', options.algorithm, ['auto', 'direct'] as const) ?? 'auto',
    maxBytes: checkLimit('maxBytes', options.maxBytes, 2 ** 30),
    maxOperations: checkLimit('maxOperations', options.maxOperations, 1e13),
  };
  const shapes = checkShapes('shapes', inputs, options.shapes);
  const outputs = checkOutputs(model, options.outputs);
  if (outputs.length === 0) throw invalidModel(format, 'it has no outputs');
  if (model.nodes.length > MOST_NODES) {
    throw invalidModel(
      format,
      `it has ${model.nodes.length} nodes, past the limit of ${MOST_NODES}`,
    );
  }
  const nodes = neededNodes(model, outputs);
  checkSupport([...nodes, ...inputs, ...outputs]);

  const runner = new ModelRunner(engine, settings, inputs, outputs, nodes, shapes);
  const plan = makePlan(runner);
  function resize(given: unknown): void {
    // Through the plan's ports, which keep the model alive.
    const next = checkShapes("resize's shapes", inputs, given);
    runner.enter();
    runner.resize(plan.inputs.map((port, index) => next[index] ?? port.shape ?? undefined));
  }
  return Object.assign(plan as Model<AnyData>, { resize });
}
