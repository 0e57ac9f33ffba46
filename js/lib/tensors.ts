/** Reads the tensors, shapes and typed arrays that callers pass. */
import { checkData, DATA_TYPES, dataTypeOf, kindOf } from './arrays.ts';
import { checkInteger, checkName, INT32_MAX, isObject, typedArrayKind } from './checks.ts';
import type { Fields } from './checks.ts';
import { outOfMemory, wrongType, wrongValue } from './errors.ts';
import type { AnyData, DataType, Layout } from './types.ts';

export const LAYOUTS: readonly Layout[] = ['nhwc', 'nchw'];

const FLOAT_TYPES: DataType[] = ['float32', 'float16'];

export interface CheckedTensor {
  data: AnyData;
  shape: number[];
  dtype: DataType;
  /** 'unknown' if it is not named and NHWC would be a guess. */
  layout: Layout | 'unknown' | undefined;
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

/** npm's ndarray, stdlib and readers of .npy files each say so where data are not in plain order. */
function checkDense(name: string, tensor: Fields, shape: readonly number[]): void {
  const steps = (tensor.stride ?? tensor.strides) as ArrayLike<unknown> | undefined;
  const isInOrder =
    !isObject(steps) ||
    shape.every((size, axis) => size <= 1 || steps[axis] === countOf(shape.slice(axis + 1)));
  const isMoved = typeof tensor.offset === 'number' && tensor.offset !== 0;
  if (isInOrder && !isMoved && tensor.fortranOrder !== true && tensor.fortran_order !== true)
    return;
  throw new RangeError(
    `${name} is a view with its own stride, offset or order; copy it into a dense { data, shape } whose last dimension varies fastest`,
  );
}

/** Its ranks are from `fewest` to `most`, and its sizes at least `smallest`. */
export function checkTensor(
  name: string,
  value: unknown,
  fewest: number,
  most: number,
  smallest = 1,
  dtypes = DATA_TYPES,
): CheckedTensor {
  if (!isTensor(value)) throw wrongType(name, value, 'a tensor: { data, shape }');
  const isOnnxRuntimes = value.shape === undefined && value.dims !== undefined;
  // Beside `shape`, an app's own `type` can mean anything.
  const hasType = isOnnxRuntimes || DATA_TYPES.includes(value.type as DataType);
  const stated = value.dtype ?? (hasType ? value.type : undefined);
  const dtype = checkName(`${name}.dtype`, stated, dtypes);
  const data = checkData(
    `${name}.data`,
    value.data,
    dtype ?? (dtypes === FLOAT_TYPES ? 'floats' : undefined),
  );
  if (!dtype && kindOf(data) === 'Uint16Array') {
    throw new TypeError(
      `${name}.data is a Uint16Array: give dtype: 'float16' if it holds the bits of half floats, or else a Float32Array`,
    );
  }
  const shape = checkShape(`${name}.shape`, value.shape ?? value.dims, fewest, most, smallest);
  checkDense(name, value, shape);
  const named =
    value.layout === null ? 'unknown' : checkName(`${name}.layout`, value.layout, LAYOUTS);
  checkLength(`${name}.data`, data.length, shape);
  // ONNX's images are mostly NCHW.
  const layout = named ?? (isOnnxRuntimes ? 'unknown' : undefined);
  return { data, shape, dtype: dtype ?? dataTypeOf(data), layout };
}

/** For what takes only float32 and halves. */
export function checkFloats(name: string, value: unknown, rank: number): CheckedTensor {
  return checkTensor(name, value, rank, rank, 1, FLOAT_TYPES);
}
