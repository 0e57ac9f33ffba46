/**
 * The options of a custom operator, which are a FlexBuffers map. Only plain numbers are needed,
 * and the library's reader of everything else would be an eighth of this bundle.
 */
import { CheckedBuffer } from './table.ts';

const [INT, UINT, FLOAT, MAP, BOOL] = [1, 2, 3, 9, 26];
const MOST_ENTRIES = 64;
const LONGEST_KEY = 64;

export function readFlexNumbers(bytes: Uint8Array): Map<string, number> {
  const buffer = new CheckedBuffer(bytes);
  // Of an integer of eight bytes, the low four are enough.
  const integerAt = (at: number, width: number): number =>
    width > 2 ? buffer.readInt32(at) : width > 1 ? buffer.readUint16(at) : buffer.readUint8(at);
  const targetOf = (at: number, width: number): number => at - integerAt(at, width);

  const numbers = new Map<string, number>();
  // The last two bytes are the root's type, with the width of its entries, and its own width.
  const [rootType, rootWidth] = bytes.subarray(-2);
  if (rootType >> 2 !== MAP) return numbers;
  const [values, width] = [targetOf(bytes.length - 2 - rootWidth, rootWidth), 1 << (rootType & 3)];
  const keys = targetOf(values - 3 * width, width);
  const [keyWidth, count] = [2, 1].map((back) => integerAt(values - back * width, width));
  for (let index = 0; index < Math.min(count, MOST_ENTRIES); index++) {
    const start = targetOf(keys + index * keyWidth, keyWidth);
    const [key] = String.fromCharCode(...bytes.subarray(start, start + LONGEST_KEY)).split('\0');
    const [at, type] = [
      values + index * width,
      buffer.readUint8(values + count * width + index) >> 2,
    ];
    if (type === FLOAT)
      numbers.set(key, width > 4 ? buffer.readFloat64(at) : buffer.readFloat32(at));
    if ([INT, UINT, BOOL].includes(type)) numbers.set(key, integerAt(at, width));
  }
  return numbers;
}
