/** Small steps that the builder and the readers all need. */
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
