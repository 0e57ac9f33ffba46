import type { Floats } from '../problem.ts';

export interface PortInfo {
  name: string;
  shape: readonly number[];
}

/** A .tflite file, ready to run in one engine. */
export interface LoadedModel {
  inputs: readonly PortInfo[];
  outputs: readonly PortInfo[];
  /** Typed arrays in, typed arrays out. */
  run(inputs: Floats[]): Floats[] | Promise<Floats[]>;
  dispose(): void;
}

export type ModelEngine = (file: Uint8Array) => LoadedModel | Promise<LoadedModel>;

/** What the model benchmark needs from the process or page in which it runs. */
export interface Platform {
  read(path: string): Promise<Uint8Array>;
  loadLitert(): Promise<unknown>;
  /** The most memory that the process has held so far, where that can be known. */
  peakBytes?(): number;
}
