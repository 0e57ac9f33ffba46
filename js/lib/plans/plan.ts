/** The face that users see of a builder's plan and of a model alike. */
import { defaultKind } from '../arrays.ts';
import { checkFields } from '../checks.ts';
import { DISPOSE } from '../disposal.ts';
import { isTensor } from '../tensors.ts';
import type { AnyData, Plan, Shape, Step, Tensor } from '../types.ts';
import { MemoryPort, type Handle, type PortInfo } from './port.ts';
import type { Slot } from './slot.ts';

/** What is behind a plan. It must hold no reference to the plan or its ports. */
export interface Runner {
  readonly inputs: readonly PortInfo[];
  readonly outputs: readonly PortInfo[];
  /** One that two different inputs have, or two different outputs. */
  readonly repeatedName?: string;
  /** These two are undefined while the shape is not known. */
  inputSlot(index: number): Slot | undefined;
  outputSlot(index: number): Slot | undefined;
  /** Throws unless it can run now. */
  enter(): void;
  /** Takes shapes that fit the inputs' signatures. If it throws, nothing has changed. */
  resize?(shapes: readonly Shape[]): void;
  invoke(): void;
  profile(): Step[];
  dispose(): void;
}

export type AnyPlan = Plan<AnyData, Shape | null>;

const abandoned = new FinalizationRegistry<Runner>((runner) => {
  runner.dispose();
});

const isListOfNumbers = (value: unknown): boolean =>
  Array.isArray(value) && value.every((item) => typeof item === 'number');

/** An input may be called "data" or "shape", and a tensor's shape may be a typed array. */
function isByName(given: readonly unknown[], names: readonly string[]): boolean {
  const [lone] = given;
  if (given.length !== 1 || !isTensor(lone)) return false;
  if (isListOfNumbers(lone.shape) || isListOfNumbers(lone.dims)) return false;
  return !('data' in lone) || names.some((name) => Object.hasOwn(lone, name));
}

function inOrder(given: unknown, names: readonly string[]): unknown[] {
  const named = checkFields("run's inputs", given, names);
  return names.map((name) => {
    if (Object.hasOwn(named, name) && named[name] !== undefined) return named[name];
    throw new TypeError(`run's inputs lack '${name}'`);
  });
}

export function makePlan(runner: Runner): AnyPlan {
  // The plan, its methods and its ports all hold the handle, so any one of them keeps it alive.
  const handle: Handle & { runner: Runner } = { runner, halves: defaultKind('float16') };
  abandoned.register(handle, runner, handle);
  const inputs = runner.inputs.map(
    (info, index) => new MemoryPort(handle, info, () => runner.inputSlot(index)),
  );
  const outputs = runner.outputs.map(
    (info, index) => new MemoryPort(handle, info, () => runner.outputSlot(index)),
  );
  const names = inputs.map(({ name }) => name);

  function runInOrder(tensors: readonly unknown[]): Tensor<AnyData>[] {
    if (tensors.length !== inputs.length) {
      const counts = `${inputs.length}, not ${tensors.length}`;
      throw new TypeError(`run takes one argument for each input: ${counts}`);
    }
    // All are checked first, so that a refusal leaves every input as it was.
    const sources = inputs.map((port, index) => port.checkSource(tensors[index]));
    runner.resize?.(sources.map(({ shape }) => shape));
    for (const [index, port] of inputs.entries()) port.store(sources[index].data);
    runner.invoke();
    return outputs.map((port) => port.toTensor());
  }

  function run(...given: unknown[]): Tensor<AnyData>[] | Record<string, Tensor<AnyData>> {
    handle.runner.enter();
    if (!isByName(given, names)) return runInOrder(given);
    if (runner.repeatedName !== undefined)
      throw new TypeError(`two ports are called '${runner.repeatedName}', so run by position`);
    const results = runInOrder(inOrder(given[0], names));
    return Object.fromEntries(outputs.map(({ name }, index) => [name, results[index]]));
  }

  function dispose(): void {
    runner.dispose();
    abandoned.unregister(handle);
  }

  return {
    inputs: Object.freeze(inputs),
    outputs: Object.freeze(outputs),
    run: run as AnyPlan['run'],
    invoke: () => handle.runner.invoke(),
    profile: () => handle.runner.profile(),
    dispose,
    [DISPOSE]: dispose,
  };
}
