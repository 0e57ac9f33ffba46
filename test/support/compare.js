// Jest's sandbox makes each look-up of a global slow, so hot loops use these copies.
const { abs } = Math;
const { isNaN, POSITIVE_INFINITY: INFINITY } = Number;

function coordinatesOf(index, shape) {
  const coordinates = [];
  for (const size of shape.toReversed()) {
    coordinates.unshift(index % size);
    index = Math.floor(index / size);
  }
  return coordinates;
}

/**
 * Throws at the first element further from `expected` than its tolerance, which is 0 if there is
 * none. NaN matches only NaN, and an infinite tolerance admits anything.
 */
export function assertClose(actual, expected, label = 'result') {
  const { shape, data, tolerance } = expected;
  const values = actual.data;
  if (`${actual.shape}` !== `${shape}` || values.length !== data.length) {
    throw new Error(`${label}: shape [${actual.shape}] of ${values.length}, expected [${shape}]`);
  }
  for (let i = 0; i < data.length; i++) {
    const allowed = tolerance ? tolerance[i] : 0;
    if (values[i] === data[i] || abs(values[i] - data[i]) <= allowed) continue;
    if ((isNaN(values[i]) && isNaN(data[i])) || allowed === INFINITY) continue;
    throw new Error(
      `${label}: element [${coordinatesOf(i, shape)}] of [${shape}] is ${values[i]}, ` +
        `expected ${data[i]} within ${allowed}`,
    );
  }
}
