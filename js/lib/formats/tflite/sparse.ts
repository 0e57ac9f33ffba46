/**
 * Expands TFLite's sparse tensors. They are stored as a tree with one level per dimension, in any
 * order. A dimension that is cut into blocks has a second level, for the position in the block.
 */
import { countOf } from '../../tensors.ts';
import { viewAs } from '../bytes.ts';
import { MOST_DIMENSIONS, type FileTensor } from './file.ts';
import { invalid } from './refusals.ts';
import type { Table } from './table.ts';

interface Level {
  size: number;
  /** How far one step on this level moves in the dense tensor. */
  stride: number;
  /** If compressed, node n has the children from `segments[n]` up to `segments[n + 1]`. */
  compressed?: { segments: ArrayLike<number>; indices: ArrayLike<number> };
}

const corrupt = (tensor: FileTensor): RangeError =>
  invalid(`the index of sparse tensor '${tensor.name}' does not fit its shape and data`);

function readIndices(level: Table, typeSlot: number): ArrayLike<number> {
  const [type, vector] = [level.byte(typeSlot), level.table(typeSlot + 1)];
  if (type === 1) return viewAs(Int32Array, vector.bytes(0, 4));
  if (type === 2) return viewAs(Uint16Array, vector.bytes(0, 2));
  return type === 3 ? vector.bytes(0) : [];
}

function readLevels(tensor: FileTensor): Level[] {
  const { shape, sparsity } = tensor;
  const order = sparsity.ints(0, 'sparse dimensions', MOST_DIMENSIONS);
  const blocked = sparsity.ints(1, 'sparse dimensions', MOST_DIMENSIONS);
  const tables = sparsity.tables(2, 'sparse dimensions', MOST_DIMENSIONS);
  const depth = shape.length + blocked.length;
  const isPermutation = order.length === depth && order.every((_, level) => order.includes(level));
  if (!isPermutation || tables.length !== depth) throw corrupt(tensor);

  const dimensions = shape.map((size, at) => ({
    size,
    stride: countOf(shape.slice(at + 1)),
  }));
  for (const at of blocked) {
    const size = tables[order.indexOf(dimensions.length)].int(1);
    if (at < 0 || at >= shape.length || size < 1 || dimensions[at].size % size)
      throw corrupt(tensor);
    const whole = dimensions[at];
    dimensions.push({ size, stride: whole.stride });
    dimensions[at] = { size: whole.size / size, stride: whole.stride * size };
  }
  return tables.map((table, level) => {
    const [dimension, format] = [dimensions[order[level]], table.byte(0)];
    if (format === 0 && table.int(1) === dimension.size) return dimension;
    if (format !== 1) throw corrupt(tensor);
    const compressed = { segments: readIndices(table, 2), indices: readIndices(table, 4) };
    return { ...dimension, compressed };
  });
}

/** Copies the stored values to their places in `dense`, which starts as zeros. */
export function scatter(
  tensor: FileTensor,
  stored: ArrayLike<number>,
  dense: Record<number, number>,
): void {
  const levels = readLevels(tensor);
  let copied = 0;

  function visit(depth: number, node: number, offset: number): void {
    if (depth === levels.length) {
      if (copied === stored.length) throw corrupt(tensor);
      dense[offset] = stored[copied++];
      return;
    }
    const { size, stride, compressed } = levels[depth];
    const first = compressed ? compressed.segments[node] : node * size;
    const end = compressed ? compressed.segments[node + 1] : first + size;
    // A read past an array's end gives undefined, which fails these tests too.
    if (!(end >= first && end - first <= size)) throw corrupt(tensor);
    for (let child = first; child < end; child++) {
      const index = compressed ? compressed.indices[child] : child - first;
      if (!(index >= 0 && index < size)) throw corrupt(tensor);
      visit(depth + 1, child, offset + index * stride);
    }
  }

  visit(0, 0, 0);
  if (copied !== stored.length) throw corrupt(tensor);
}
