/** The contents of constant tensors, as views of the file where that is possible. */
import { arrayClass, defaultKind } from '../../arrays.ts';
import type { Stored } from '../../models/model.ts';
import { countOf, formatShape } from '../../tensors.ts';
import type { DataType } from '../../types.ts';
import { viewAs } from '../bytes.ts';
import type { FileTensor } from './file.ts';
import { invalid } from './refusals.ts';
import { scatter } from './sparse.ts';

export const DTYPES: Partial<Record<string, DataType>> = {
  FLOAT32: 'float32',
  FLOAT16: 'float16',
  FLOAT64: 'float32',
  INT8: 'int8',
  UINT8: 'uint8',
  INT32: 'int32',
  INT64: 'int64',
  BOOL: 'bool',
};

const isSparse = (tensor: FileTensor): boolean => tensor.sparsity.at !== undefined;

/** A constant without elements has no bytes to tell it by, and nor has a sparse one of zeros. */
export const isConstant = (tensor: FileTensor): boolean =>
  tensor.bytes.length > 0 || tensor.shape.includes(0) || isSparse(tensor);

/** Undefined if lanewise lacks the tensor's type. */
export function storedOf(tensor: FileTensor): Stored | undefined {
  const { bytes, shape, type } = tensor;
  const dtype = DTYPES[type];
  if (!dtype) return undefined;
  const kind = arrayClass(defaultKind(dtype));
  const isDouble = type === 'FLOAT64';
  const needed = countOf(shape) * (isDouble ? 8 : kind.BYTES_PER_ELEMENT);
  if (!isSparse(tensor) && bytes.length !== needed) {
    const needs = `${type} of shape ${formatShape(shape)} needs ${needed}`;
    throw invalid(`tensor '${tensor.name}' has ${bytes.length} bytes of data, but ${needs}`);
  }
  function read() {
    const values = isDouble
      ? new kind(viewAs(Float64Array, bytes))
      : viewAs<Float32Array>(kind, bytes);
    if (!isSparse(tensor)) return values;
    const dense = new kind(countOf(shape));
    scatter(tensor, values, dense);
    return dense;
  }
  return { dtype, shape, read };
}
