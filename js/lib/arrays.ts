/** The kinds of typed array that hold a tensor. */
import { typedArrayKind } from './checks.ts';
import { wrongType } from './errors.ts';
import type { AnyData, DataType } from './types.ts';

/** Results come in the first kind, if the engine has it. */
const KINDS = {
  float32: ['Float32Array'],
  float16: ['Float16Array', 'Uint16Array'],
  int8: ['Int8Array'],
  uint8: ['Uint8Array', 'Uint8ClampedArray'],
  int32: ['Int32Array'],
  int64: ['BigInt64Array'],
  bool: ['Uint8Array'],
} as const satisfies Record<DataType, readonly string[]>;

export type ArrayKind = (typeof KINDS)[DataType][number];

export const DATA_TYPES = Object.keys(KINDS) as DataType[];

const kindsOf = (dtype: DataType): readonly ArrayKind[] => KINDS[dtype];
const FLOAT_KINDS = [...KINDS.float32, ...KINDS.float16];
const ALL_KINDS = [...new Set(DATA_TYPES.flatMap(kindsOf))];

export const kindOf = (data: AnyData): ArrayKind => typedArrayKind(data) as ArrayKind;

/** Bytes count as uint8 here, and not as booleans. */
const DATA_TYPE_OF = new Map(
  DATA_TYPES.toReversed().flatMap((dtype) => kindsOf(dtype).map((kind) => [kind, dtype])),
);

export const dataTypeOf = (data: AnyData): DataType => DATA_TYPE_OF.get(kindOf(data)) as DataType;

export function defaultKind(dtype: DataType): ArrayKind {
  const kinds = kindsOf(dtype);
  return kinds[dtype === 'float16' && !('Float16Array' in globalThis) ? 1 : 0];
}

/** They are all made and copied alike, so one stands for the rest in the types. */
export const arrayClass = (kind: ArrayKind): Float32ArrayConstructor =>
  globalThis[kind] as Float32ArrayConstructor;

export const elementBytes = (dtype: DataType): number =>
  arrayClass(defaultKind(dtype)).BYTES_PER_ELEMENT;

/** Unlike slice, the constructor does not first fill the new array with zeros. */
export const copyOf = (view: AnyData): AnyData =>
  new (arrayClass(kindOf(view)))(view as Float32Array);

/** Both are of one kind. */
export const copyInto = (to: AnyData, from: AnyData): void =>
  (to as Float32Array).set(from as Float32Array);

export const bytesOf = (data: AnyData): Uint8Array =>
  new Uint8Array(data.buffer, data.byteOffset, data.byteLength);

/** An array of numbers in any dtype but float16. Those for int64 are whole, and kept in range. */
export function arrayOf(dtype: DataType, numbers: readonly number[]): AnyData {
  if (dtype !== 'int64') return arrayClass(defaultKind(dtype)).from(numbers);
  const limit = 2n ** 63n;
  return BigInt64Array.from(numbers, (number) =>
    number >= limit ? limit - 1n : number < -limit ? -limit : BigInt(number),
  );
}

/** An array of `dtype`, of floats, or of any type. */
export function checkData(name: string, value: unknown, dtype?: DataType | 'floats'): AnyData {
  const kinds = dtype === 'floats' ? FLOAT_KINDS : dtype ? kindsOf(dtype) : ALL_KINDS;
  if ((kinds as readonly unknown[]).includes(typedArrayKind(value))) return value as AnyData;
  const purpose = dtype && dtype !== 'floats' ? ` for dtype '${dtype}'` : '';
  throw wrongType(name, value, `a ${kinds.join(' or ')}${purpose}`);
}
