import { graphOf, input, op } from '../graphs.js';

export const image = () => input(2, 7, 10, 6);
export const IMAGE = image().shape;

/** A list of { name, graph }, and two ways to add to it. */
export function sampleList() {
  const samples = [];
  const add = (name, ...results) => samples.push({ name, graph: graphOf(...results) });
  const addOp = (detail, name, ...rest) => add(`${name} ${detail}`.trim(), op(name, ...rest));
  return { samples, add, addOp };
}
