/** The functions of src/wasm. Addresses arrive signed, so they go through `>>> 0`. */

export type WindowArguments = [
  layout: number,
  strideY: number,
  strideX: number,
  dilationY: number,
  dilationX: number,
  padding: number,
  top: number,
  left: number,
  bottom: number,
  right: number,
  clamps: boolean,
  min: number,
  max: number,
];

/** A value's number, or minus an lw_status. */
export type Outcome = number;
export const OUT_OF_MEMORY: Outcome = -2;

export const MAX_RANK = 6;

export type ParallelFor = (pool: number, work: number, context: number, count: number) => void;

export interface Exports {
  _initialize(): void;
  _emscripten_stack_restore(top: number): void;
  work(work: number, context: number, thread: number): void;
  allocate(bytes: number): number;
  release(address: number): void;
  bytesInUse(): number;
  halfBits(value: number): number;
  createPlan(threads: number, unfused: boolean): number;
  destroyPlan(plan: number): void;
  message(plan: number): number;
  /** The address of an lw_tensor_type, or 0. */
  typeOf(plan: number, value: number): number;
  listAddress(): number;
  setWindow(...window: WindowArguments): void;
  setWeights(
    filter: number,
    dtype: number,
    layout: number,
    bias: number,
    biasDtype: number,
    biasCount: number,
  ): void;
  addTensor(plan: number, rank: number, layout: number, dtype: number, data: number): Outcome;
  addDwconv(plan: number, input: number): Outcome;
  addConv(
    plan: number,
    input: number,
    groups: number,
    algorithm: number,
    runsOnce: boolean,
  ): Outcome;
  addPool(
    plan: number,
    input: number,
    averages: boolean,
    height: number,
    width: number,
    ceil: boolean,
    countPadding: boolean,
  ): Outcome;
  addArithmetic(plan: number, a: number, b: number, kind: number): Outcome;
  addPrelu(plan: number, input: number, slope: number): Outcome;
  addActivate(plan: number, input: number, activation: number): Outcome;
  addWiden(plan: number, input: number): Outcome;
  addCurve(plan: number, made: number, activation: number, like: number): Outcome;
  addSoftmax(plan: number, input: number, axis: number, beta: number): Outcome;
  addPad(plan: number, input: number, fill: number): Outcome;
  addConcat(plan: number, inputs: number, count: number, axis: number): Outcome;
  addReshape(plan: number, input: number, rank: number): Outcome;
  addMean(plan: number, input: number, keepDims: boolean): Outcome;
  addDense(plan: number, input: number): Outcome;
  addConvTranspose(plan: number, input: number, height: number, width: number): Outcome;
  addDepthToSpace(plan: number, input: number, block: number): Outcome;
  addResize(
    plan: number,
    input: number,
    height: number,
    width: number,
    nearest: boolean,
    corners: number,
  ): Outcome;
  addOutput(plan: number, value: number): Outcome;
  /** The address of the table of ports, or 0. */
  finish(plan: number, clears: boolean): number;
  invoke(plan: number, ports: number): void;
  stepName(plan: number, value: number): number;
  runStep(plan: number, ports: number, value: number): void;
}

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
