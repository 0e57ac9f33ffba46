/** The contents of constant tensors, as views of the file where that is possible. */
import { countOf, formatShape } from '../tensors.ts';
import type { DataType } from '../types.ts';
import type { Budget } from './budget.ts';
import type { FileTensor } from './model.ts';
import { invalid, unsupported } from './refusals.ts';
import { scatter } from './sparse.ts';
import { viewAs } from './table.ts';

export interface Weights {
  data: Float32Array | Uint16Array;
  shape: readonly number[];
  dtype: DataType;
}

/** The bytes in one element of each type that a constant may have. */
export const WIDTHS: Partial<Record<string, number>> = {
  FLOAT32: 4,
  FLOAT16: 2,
  INT32: 4,
  INT64: 8,
};

const MOST_INTEGERS = 32;

export const elementsOf = (shape: readonly number[]): number => countOf([1, ...shape]);

const isSparse = (tensor: FileTensor): boolean => tensor.sparsity.at !== undefined;

/** A constant without elements has no bytes to tell it by, and nor has a sparse one of zeros. */
export const isConstant = (tensor: FileTensor): boolean =>
  tensor.bytes.length > 0 || tensor.shape.includes(0) || isSparse(tensor);

function checkedBytes(tensor: FileTensor): Uint8Array {
  const { bytes, shape, type } = tensor;
  const needed = elementsOf(shape) * (WIDTHS[type] ?? NaN);
  if (bytes.length === needed) return bytes;
  const needs = `${type} of shape ${formatShape(shape)} needs ${needed}`;
  throw invalid(`tensor '${tensor.name()}' has ${bytes.length} bytes of data, but ${needs}`);
}

export function weightsOf(tensor: FileTensor, budget: Budget): Weights {
  const { type, shape } = tensor;
  if (!type.startsWith('FLOAT')) throw unsupported(`arithmetic on ${type} tensors`);
  const bytes = isSparse(tensor) ? tensor.bytes : checkedBytes(tensor);
  budget.hold(shape);
  const isHalf = type === 'FLOAT16';
  const stored = isHalf ? viewAs(Uint16Array, bytes) : viewAs(Float32Array, bytes);
  const dtype = isHalf ? 'float16' : 'float32';
  if (!isSparse(tensor)) return { data: stored, shape, dtype };
  const data = new (isHalf ? Uint16Array : Float32Array)(elementsOf(shape));
  scatter(tensor, stored, data);
  return { data, shape, dtype };
}

function fromHalf(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? 1024 + fraction : 2 * fraction) * 2 ** (exponent - 25);
}

export const asFloat32 = ({ data }: Weights): Float32Array =>
  data instanceof Uint16Array ? new Float32Array(data).map(fromHalf) : data;

/** A shape, a list of axes or the like. */
export function integersOf(tensor: FileTensor): number[] {
  if (!tensor.type.startsWith('INT') || elementsOf(tensor.shape) > MOST_INTEGERS) {
    throw invalid(`tensor '${tensor.name()}' must be a short list of integers`);
  }
  const bytes = checkedBytes(tensor);
  return tensor.type === 'INT64'
    ? Array.from(viewAs(BigInt64Array, bytes), Number)
    : Array.from(viewAs(Int32Array, bytes));
}
