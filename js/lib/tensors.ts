/** Reads the tensors, shapes and typed arrays that callers pass. */
import { checkData, DATA_TYPES, kindOf } from './arrays.ts';
import { checkChoice, checkInteger, INT32_MAX, isObject, typedArrayKind } from './checks.ts';
import { outOfMemory, wrongType, wrongValue } from './errors.ts';
import type { DataType, Layout, TensorData } from './types.ts';

export type Shape = [number, number, number, number];

export const LAYOUTS: readonly Layout[] = ['nhwc', 'nchw'];

export interface CheckedTensor {
  data: TensorData;
  shape: Shape;
  /** As checkChoice gives it. */
  layout: number;
}

export const formatShape = (shape: readonly number[]): string => `[${shape.join(', ')}]`;

export const countOf = (shape: readonly number[]): number => shape.reduce((a, b) => a * b);

export function checkShape(name: string, value: unknown): Shape {
  if (!Array.isArray(value) && !typedArrayKind(value)) {
    throw wrongType(name, value, 'an array of four sizes');
  }
  const sizes = value as ArrayLike<unknown>;
  if (sizes.length !== 4) throw wrongValue(name, value, 'an array of four sizes');
  const each = `each size in ${name}`;
  const size = (index: number): number => checkInteger(each, sizes[index], 1, Infinity);
  const shape: Shape = [size(0), size(1), size(2), size(3)];
  if (Math.max(...shape) > INT32_MAX) {
    throw outOfMemory(`${name} ${formatShape(shape)} is past the memory limit`);
  }
  return shape;
}

export function checkLength(name: string, length: number, shape: readonly number[]): void {
  if (length === countOf(shape)) return;
  const needs = `shape ${formatShape(shape)} needs a length of ${String(countOf(shape))}`;
  throw new RangeError(`${name} has ${String(length)} values, but ${needs}`);
}

export function checkTensor(name: string, value: unknown): CheckedTensor {
  if (!isObject(value) || ArrayBuffer.isView(value) || Array.isArray(value)) {
    throw wrongType(name, value, 'a tensor: { data, shape }');
  }
  const dtype = DATA_TYPES[checkChoice(`${name}.dtype`, value.dtype, DATA_TYPES) - 1] as
    DataType | undefined;
  const data = checkData(`${name}.data`, value.data, dtype);
  if (!dtype && kindOf(data) === 'Uint16Array') {
    throw new TypeError(
      `${name}.data is a Uint16Array: give dtype: 'float16' if it holds the bits of half floats, or else a Float32Array`,
    );
  }
  const shape = checkShape(`${name}.shape`, value.shape ?? value.dims);
  checkLength(`${name}.data`, data.length, shape);
  return { data, shape, layout: checkChoice(`${name}.layout`, value.layout, LAYOUTS) };
}
