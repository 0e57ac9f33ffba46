// Jest's sandbox makes each look-up of a global slow, so hot loops use these copies.
const { Float32Array, Math } = globalThis;
const { floor, imul } = Math;

/** A repeatable stream of numbers inside (0, 1): a counter passed through an integer hash. */
export function randomStream(seed) {
  let counter = imul(seed, 0x2c1b3c6d);
  return () => {
    counter = (counter + 0x9e3779b9) | 0;
    let bits = imul(counter ^ (counter >>> 16), 0x85ebca6b);
    bits = imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (((bits ^ (bits >>> 16)) >>> 0) + 0.5) / 2 ** 32;
  };
}

export const pick = (random, choices) => choices[floor(random() * choices.length)];

export const elementCount = (shape) => shape.reduce((count, size) => count * size, 1);

/** Values within 1 of `mean`. */
export function randomTensor(shape, seed, mean = 0) {
  const random = randomStream(seed);
  const data = new Float32Array(elementCount(shape));
  for (let i = 0; i < data.length; i++) data[i] = mean + 2 * random() - 1;
  return { data, shape };
}
