/** Reshapes and slices that the builder and the readers all need. */
import { formatShape } from '../tensors.ts';
import type { Graph, GraphValue } from './graph.ts';

/** Negative axes count from the end. */
export function axisOf(axis: number, rank: number): number {
  if (!(axis >= -rank && axis < rank)) throw new RangeError(`axis ${axis} is outside rank ${rank}`);
  return (axis + rank) % rank;
}

export const reshape = (graph: Graph, x: GraphValue, shape: readonly number[]): GraphValue =>
  graph.apply('reshape', [x], { shape });

export const transpose = (graph: Graph, x: GraphValue, axes: readonly number[]): GraphValue =>
  graph.apply('transpose', [x], { axes });

export const cast = (graph: Graph, x: GraphValue, dtype: GraphValue['dtype']): GraphValue =>
  x.dtype === dtype ? x : graph.apply('cast', [x], { dtype });

/** `size` elements along one axis. */
export function sliceAlong(
  graph: Graph,
  x: GraphValue,
  axis: number,
  start: number,
  size: number,
): GraphValue {
  const own = axisOf(axis, x.shape.length);
  const before = x.shape.map((_, each) => (each === own ? start : 0));
  return graph.apply('slice', [x], { before, shape: x.shape.with(own, size) });
}

export function splitAlong(
  graph: Graph,
  x: GraphValue,
  axis: number,
  sizes: readonly number[],
): GraphValue[] {
  const total = sizes.reduce((sum, size) => sum + size, 0);
  if (total !== x.shape[axisOf(axis, x.shape.length)]) {
    throw new RangeError(
      `parts of ${total} in all do not make axis ${axis} of ${formatShape(x.shape)}`,
    );
  }
  let end = 0;
  return sizes.map((size) => sliceAlong(graph, x, axis, (end += size) - size, size));
}
