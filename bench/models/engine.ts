import type { Platform } from '../platform.ts';
import type { Feed } from './inputs.ts';

export type Format = 'onnx' | 'tflite';

/** A model as plain data that can be sent to a page. */
export interface ModelSource {
  format: Format;
  url: string;
  /** The URLs of weights kept in other files, by their location in the model. */
  externalData: Record<string, string>;
  /** What to give the inputs, by their names. */
  feeds: Record<string, Feed>;
  photoUrl: string;
}

export interface ModelFile {
  bytes: Uint8Array;
  externalData?: Record<string, Uint8Array>;
}

export interface PortInfo {
  name: string;
  dtype: string;
  /** With a string for each open size. */
  shape: readonly (number | string)[];
}

/** Any typed array. */
export type Values = ArrayLike<number | bigint>;

export interface Input {
  data: Values;
  dtype: string;
  shape: readonly number[];
}

/** A model, ready to run in one engine. Its inputs and outputs are in the file's order. */
export interface LoadedModel {
  /** Typed arrays in, typed arrays out. */
  run(inputs: Input[]): Values[] | Promise<Values[]>;
  dispose(): void | Promise<void>;
}

export type ModelEngine = (file: ModelFile) => LoadedModel | Promise<LoadedModel>;

/** Each format's own engine. */
export const PEER_OF = { onnx: 'ort', tflite: 'litert' } as const;

export async function peerEngine(platform: Platform, format: Format): Promise<ModelEngine> {
  await platform.peers[PEER_OF[format]]();
  return format === 'onnx'
    ? (await import('./ort.ts')).ortModel
    : (await import('./litert.ts')).litertModel;
}

export async function readModel(platform: Platform, source: ModelSource): Promise<ModelFile> {
  const file: ModelFile = { bytes: await platform.read(source.url) };
  for (const [location, url] of Object.entries(source.externalData)) {
    (file.externalData ??= {})[location] = await platform.read(url);
  }
  return file;
}
