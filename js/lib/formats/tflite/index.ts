/** `lanewise/tflite`: runs .tflite files. */
import { compileFile, type Reader } from '../../models/model.ts';
import type { AnyData, Lanewise, Model, ModelOptions, Shape, TensorData } from '../../types.ts';
import { modelIn } from './bundle.ts';
import { readFile } from './file.ts';
import { modelOf } from './translate.ts';

export interface TfliteOptions extends ModelOptions {
  /** Which model of a MediaPipe .task bundle to read. The refusal without it lists them. */
  member?: string;
}

const READER: Reader = {
  call: 'compileTflite',
  options: ['member'],
  read: (file, { member }) => modelOf(readFile(modelIn(file, member))),
};

/**
 * Gives a model with the file's inputs and outputs, in its order and under its names. The model
 * keeps no reference to `file`. A refusal has the code 'invalid-model', 'unsupported-model' or
 * 'out-of-memory'.
 */
export function compileTflite<
  Data extends AnyData = TensorData,
  Known extends Shape | null = Shape,
>(
  lw: Lanewise,
  file: ArrayBufferLike | ArrayBufferView,
  options?: TfliteOptions,
): Model<Data, Known> {
  return compileFile(READER, lw, file, options) as Model<Data, Known>;
}
