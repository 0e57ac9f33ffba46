/** The functions of src/wasm/exports.c. Addresses arrive signed, so they go through `>>> 0`. */
import type { Shape } from './tensors.ts';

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

export interface Exports {
  readonly memory: WebAssembly.Memory;
  _initialize(): void;
  allocate(bytes: number): number;
  release(address: number): void;
  bytesInUse(): number;
  halfBits(value: number): number;
  createPlan(): number;
  destroyPlan(plan: number): void;
  message(plan: number): number;
  /** The address of an lw_tensor_type. */
  typeOf(plan: number, value: number): number;
  setWindow(...window: WindowArguments): void;
  setWeights(
    ...weights: [
      filter: number,
      dtype: number,
      ...Shape,
      layout: number,
      bias: number,
      biasDtype: number,
      biasCount: number,
    ]
  ): void;
  addInput(...input: [plan: number, ...Shape, layout: number, dtype: number]): Outcome;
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
  addOutput(plan: number, value: number): Outcome;
  /** The address of the table of ports, or 0. */
  finish(plan: number, clears: boolean): number;
  invoke(plan: number, ports: number): void;
}
