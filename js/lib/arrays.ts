/** The three kinds of typed array that hold a tensor. */
import { typedArrayKind } from './checks.ts';
import { wrongType } from './errors.ts';
import type { DataType, TensorData } from './types.ts';

export type ArrayKind = 'Float32Array' | 'Float16Array' | 'Uint16Array';

/** In the order of lw_dtype. */
export const DATA_TYPES: readonly DataType[] = ['float32', 'float16'];

const KINDS: Record<DataType, readonly ArrayKind[]> = {
  float32: ['Float32Array'],
  float16: ['Float16Array', 'Uint16Array'],
};

export const kindOf = (data: TensorData): ArrayKind => typedArrayKind(data) as ArrayKind;

const dataTypeOf = (data: TensorData): DataType =>
  data.BYTES_PER_ELEMENT === 4 ? 'float32' : 'float16';

export const dataTypeCode = (data: TensorData): number => DATA_TYPES.indexOf(dataTypeOf(data));

export const defaultKind = (dtype: DataType): ArrayKind =>
  KINDS[dtype].find((kind) => kind in globalThis) as ArrayKind;

/** They are all made alike, so one stands for the rest in the types. */
export const arrayClass = (kind: ArrayKind): Float32ArrayConstructor =>
  globalThis[kind] as Float32ArrayConstructor;

/** Unlike slice, the constructor does not first fill the new array with zeros. */
export const copyOf = (view: TensorData): TensorData => new (arrayClass(kindOf(view)))(view);

/** An array of `dtype`, or of either. */
export function checkData(name: string, value: unknown, dtype?: DataType): TensorData {
  const kinds = dtype ? KINDS[dtype] : [...KINDS.float32, ...KINDS.float16];
  if (kinds.includes(typedArrayKind(value) as ArrayKind)) return value as TensorData;
  throw wrongType(name, value, `a ${kinds.join(' or ')}${dtype ? ` for dtype '${dtype}'` : ''}`);
}
