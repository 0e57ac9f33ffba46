/** `lanewise/tflite`: builds a plan from a .tflite file, through the public builder alone. */
import { isObject } from '../checks.ts';
import { classOf, wrongType } from '../errors.ts';
import type { Lanewise, Plan } from '../types.ts';
import { Budget, type TfliteOptions } from './budget.ts';
import { translate } from './translate.ts';
import { readModel } from './model.ts';
import { checkSupport } from './support.ts';

export type { TfliteOptions };

function checkBytes(file: unknown): Uint8Array {
  const isView = ArrayBuffer.isView(file);
  if (!isView && !classOf(file).endsWith('ArrayBuffer')) {
    throw wrongType('the model', file, "the file's bytes, as an ArrayBuffer or a view of one");
  }
  // No view can be made of a buffer that has been transferred, which reads as empty.
  if ((file as ArrayBuffer).byteLength === 0) return new Uint8Array();
  return isView
    ? new Uint8Array(file.buffer, file.byteOffset, file.byteLength)
    : new Uint8Array(file as ArrayBuffer);
}

/**
 * Gives a plan with the file's inputs and outputs, in its order and under its names. The plan keeps
 * no reference to `file`. A refusal has the code 'invalid-model', 'unsupported-model' or
 * 'out-of-memory'.
 */
export function compileTflite(
  lw: Lanewise,
  file: ArrayBufferLike | ArrayBufferView,
  options?: TfliteOptions,
): Plan {
  if (!isObject(lw) || typeof lw.compile !== 'function') {
    throw wrongType("compileTflite's first argument", lw, 'the instance that `await load()` gives');
  }
  const budget = new Budget(options);
  const model = readModel(checkBytes(file));
  checkSupport(model);
  return lw.compile((builder) => translate(model, builder, budget));
}
