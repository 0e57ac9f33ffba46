/** Reads the tensors, shapes and typed arrays that callers pass. */
import { checkChoice, checkInteger, INT32_MAX, isObject, typedArrayKind } from './checks.ts';
import { outOfMemory, wrongType, wrongValue } from './errors.ts';
import type { Layout, TensorData } from './types.ts';

export type Shape = [number, number, number, number];

export const LAYOUTS: readonly Layout[] = ['nhwc', 'nchw'];
export const DATA_TYPES = ['float32'];

export interface CheckedTensor {
  data: TensorData;
  shape: Shape;
  /** As checkChoice gives it. */
  layout: number;
}

export const formatShape = (shape: readonly number[]): string => `[${shape.join(', ')}]`;

export const countOf = (shape: readonly number[]): number => shape.reduce((a, b) => a * b);

/** Unlike slice, the constructor does not first fill the new array with zeros. */
export const copyOf = (view: TensorData): TensorData => new Float32Array(view);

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

export function checkData(name: string, value: unknown): TensorData {
  if (typedArrayKind(value) !== 'Float32Array') throw wrongType(name, value, 'a Float32Array');
  return value as TensorData;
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
  const data = checkData(`${name}.data`, value.data);
  const shape = checkShape(`${name}.shape`, value.shape ?? value.dims);
  checkChoice(`${name}.dtype`, value.dtype, DATA_TYPES);
  checkLength(`${name}.data`, data.length, shape);
  return { data, shape, layout: checkChoice(`${name}.layout`, value.layout, LAYOUTS) };
}
