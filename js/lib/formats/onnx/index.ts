/** `lanewise/onnx` */
import { compileFile, type Reader } from '../../models/model.ts';
import type { AnyData, Lanewise, Model, ModelOptions } from '../../types.ts';
import { readModel } from './model.ts';

export interface OnnxOptions extends ModelOptions {
  /** The bytes of weights that are kept in other files, by the locations that the model names. */
  externalData?: Readonly<Record<string, ArrayBufferLike | ArrayBufferView>>;
}

const READER: Reader = {
  call: 'compileOnnx',
  options: ['externalData'],
  read: (file, _, externalData) => readModel(file, externalData),
};

/**
 * Gives a model with the file's inputs and outputs, in its order and under its names. The model
 * keeps no reference to `file`. A refusal has the code 'invalid-model', 'unsupported-model' or
 * 'out-of-memory'.
 */
export function compileOnnx<Data extends AnyData = Float32Array>(
  lw: Lanewise,
  file: ArrayBufferLike | ArrayBufferView,
  options?: OnnxOptions,
): Model<Data> {
  return compileFile(READER, lw, file, options) as Model<Data>;
}
