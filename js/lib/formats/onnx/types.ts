/** ONNX's types of element. */
import type { DataType } from '../../types.ts';

/** In the order of TensorProto.DataType. */
const NAMES = (
  'undefined float32 uint8 int8 uint16 int16 int32 int64 string bool float16 float64 ' +
  'uint32 uint64 complex64 complex128 bfloat16 float8e4m3fn float8e4m3fnuz float8e5m2 ' +
  'float8e5m2fnuz uint4 int4 float4e2m1 float8e8m0 uint2 int2'
).split(' ');

export const FLOAT = 1;
export const INT64 = 7;
export const DOUBLE = 11;

const DTYPES: Partial<Record<number, DataType>> = {
  [FLOAT]: 'float32',
  2: 'uint8',
  3: 'int8',
  6: 'int32',
  [INT64]: 'int64',
  9: 'bool',
  10: 'float16',
  [DOUBLE]: 'float32',
};

/** What stands for the type inside a model, if anything does. */
export const dtypeOf = (type: number): DataType | undefined => DTYPES[type];

export const describeType = (type: number): string =>
  `tensors of type ${type in NAMES ? NAMES[type] : type}`;
