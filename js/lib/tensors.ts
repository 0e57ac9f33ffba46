/** Reads the tensors, shapes and typed arrays that callers pass. */
import { checkData, DATA_TYPES, kindOf } from './arrays.ts';
import { checkChoice, checkInteger, INT32_MAX, isObject, typedArrayKind } from './checks.ts';
import type { Fields } from './checks.ts';
import { outOfMemory, wrongType, wrongValue } from './errors.ts';
import type { DataType, Layout, TensorData } from './types.ts';

export const LAYOUTS: readonly Layout[] = ['nhwc', 'nchw'];

export interface CheckedTensor {
  data: TensorData;
  shape: number[];
  /** As checkChoice gives it. */
  layout: number;
}

export const formatShape = (shape: readonly number[]): string => `[${shape.join(', ')}]`;

export const countOf = (shape: readonly number[]): number => shape.reduce((a, b) => a * b, 1);

export function checkShape(
  name: string,
  value: unknown,
  fewest: number,
  most: number,
  smallest = 1,
): number[] {
  const sizes = value as ArrayLike<unknown>;
  const isList = Array.isArray(value) || typedArrayKind(value);
  const rank = isList ? sizes.length : NaN;
  if (!(rank >= fewest && rank <= most)) {
    throw (isList ? wrongValue : wrongType)(
      name,
      value,
      `an array of ${fewest < most ? `${fewest} to ` : ''}${most} sizes`,
    );
  }
  const each = `each size in ${name}`;
  const shape = [];
  for (let index = 0; index < rank; index++)
    shape.push(checkInteger(each, sizes[index], smallest, Infinity));
  if (shape.some((size) => size > INT32_MAX))
    throw outOfMemory(`${name} ${formatShape(shape)} is past the memory limit`);
  return shape;
}

/** Called again just before a later copy, since a buffer can be resized or detached meanwhile. */
export function checkLength(name: string, length: number, shape: readonly number[]): void {
  if (length === countOf(shape)) return;
  const needs = `shape ${formatShape(shape)} needs a length of ${String(countOf(shape))}`;
  throw new RangeError(`${name} has ${String(length)} values, but ${needs}`);
}

/** Tensors of some libraries are iterable, so only arrays are told apart. */
export const isTensor = (value: unknown): value is Fields =>
  isObject(value) && !ArrayBuffer.isView(value) && !Array.isArray(value);

export function checkTensor(
  name: string,
  value: unknown,
  fewest: number,
  most: number,
): CheckedTensor {
  if (!isTensor(value)) throw wrongType(name, value, 'a tensor: { data, shape }');
  const dtype = DATA_TYPES[checkChoice(`${name}.dtype`, value.dtype, DATA_TYPES) - 1] as
    DataType | undefined;
  const data = checkData(`${name}.data`, value.data, dtype);
  if (!dtype && kindOf(data) === 'Uint16Array') {
    throw new TypeError(
      `${name}.data is a Uint16Array: give dtype: 'float16' if it holds the bits of half floats, or else a Float32Array`,
    );
  }
  const shape = checkShape(`${name}.shape`, value.shape ?? value.dims, fewest, most);
  const layout = checkChoice(`${name}.layout`, value.layout, LAYOUTS);
  checkLength(`${name}.data`, data.length, shape);
  return { data, shape, layout };
}
