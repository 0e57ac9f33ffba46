// Tensors of plain numbers, for references that read like their definitions.
import { elementCount, randomStream } from '../../support/random.js';

const { floor } = Math;

/** Calls `visit` with each coordinate of a shape, in order. */
export function forEachIndex(shape, visit) {
  const index = shape.map(() => 0);
  for (let left = elementCount(shape); left > 0; left--) {
    visit([...index]);
    for (let axis = shape.length - 1; axis >= 0 && ++index[axis] === shape[axis]; axis--) {
      index[axis] = 0;
    }
  }
}

export function tabulate(shape, dtype, valueAt) {
  const data = [];
  forEachIndex(shape, (index) => data.push(valueAt(index)));
  return { shape, dtype, data };
}

export const offsetOf = ({ shape }, index) =>
  index.reduce((offset, coordinate, axis) => offset * shape[axis] + coordinate, 0);

export const at = (tensor, index) => tensor.data[offsetOf(tensor, index)];

export const upTo = (count) => Array.from({ length: count }, (_, index) => index);

export const sumOf = (count, term) => upTo(count).reduce((sum, index) => sum + term(index), 0);

/** The elements along an axis that share the other coordinates of `index`. */
export const lineOf = (tensor, index, axis) =>
  upTo(tensor.shape.at(axis)).map((place) => at(tensor, index.with(axis, place)));

/** Repeatable choices. */
export class Dice {
  constructor(seed) {
    this.next = randomStream(seed);
  }

  integer(least, most) {
    return least + floor(this.next() * (most - least + 1));
  }

  pick(...choices) {
    return choices[this.integer(0, choices.length - 1)];
  }

  flip() {
    return this.pick(false, true);
  }

  shape(rank, least = 1, most = 5) {
    return upTo(rank).map(() => this.integer(least, most));
  }

  /** In either of its two spellings. */
  axis(rank) {
    return this.integer(-rank, rank - 1);
  }

  floats(shape, scale = 1, offset = 0) {
    return tabulate(shape, 'float32', () => Math.fround(offset + scale * (2 * this.next() - 1)));
  }

  integers(shape, dtype, least, most) {
    return tabulate(shape, dtype, () => this.integer(least, most));
  }

  /** Small whole numbers, with many ties, which every dtype holds exactly. */
  tensor(
    shape,
    dtype = this.pick('float32', 'float16', 'int8', 'uint8', 'int32', 'int64', 'bool'),
  ) {
    const [least, most] = { bool: [0, 1], uint8: [0, 6] }[dtype] ?? [-3, 3];
    return this.integers(shape, dtype, least, most);
  }

  /** Some are negative, and some outside an axis of this size. */
  indices(shape, size) {
    return this.integers(shape, this.pick('int32', 'int64'), -size - 1, size + 1);
  }
}
