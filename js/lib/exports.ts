/**
 * The functions of src/binding/binding.h, which states their contracts, and those that threads need.
 * Addresses arrive signed, so they go through `>>> 0`.
 */

/** What was asked for, or minus an lw_status. */
export type Outcome = number;
export const OUT_OF_MEMORY: Outcome = -2;
export const UNSUPPORTED: Outcome = -3;

export const MAX_RANK = 6;

export type ParallelFor = (pool: number, work: number, context: number, count: number) => void;

export interface Exports {
  _initialize(): void;
  _emscripten_stack_restore(top: number): void;
  work(work: number, context: number, thread: number): void;
  allocate(bytes: number): number;
  release(address: number): void;
  bytesInUse(): number;
  /** The address of MAILBOX_WORDS words that only JavaScript uses. */
  mailbox(): number;

  vocabulary(list: number, index: number, choice: number): number;
  convert(from: number, fromDtype: number, to: number, toDtype: number, count: number): void;
  createCache(): number;
  destroyCache(cache: number): void;
  createBlob(bytes: number, cache: number): number;
  blobData(blob: number): number;
  releaseBlob(blob: number): void;
  createPlan(
    threads: number,
    skippedPasses: number,
    cache: number,
    maxBytes: number,
    maxOperations: number,
  ): number;
  destroyPlan(plan: number): void;
  message(plan: number): number;
  addTensor(plan: number, type: number, blob: number): Outcome;
  addNode(plan: number, call: number, results: number): Outcome;
  describe(plan: number, value: number, type: number): void;
  evaluate(plan: number, value: number, blob: number): Outcome;
  addOutput(plan: number, value: number): Outcome;
  operations(plan: number): number;
  finish(plan: number): Outcome;
  run(plan: number, ports: number): void;
  stepName(plan: number, step: number): number;
  stepResult(plan: number, step: number): number;
  runStep(plan: number, step: number, ports: number): void;
}

export const MAILBOX_WORDS = 256;

export async function instantiate(
  module: WebAssembly.Module,
  memory: WebAssembly.Memory,
  parallelFor: ParallelFor,
): Promise<Exports> {
  const { exports } = await WebAssembly.instantiate(module, {
    env: { memory },
    js: { parallelFor },
  });
  return exports as unknown as Exports;
}
