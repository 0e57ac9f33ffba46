import { expectBadArgument, refusalOf, withFreshInstance } from '../support/instance.js';

let lw;
withFreshInstance((instance) => (lw = instance));

const FIRST_ROW = [
  [1, 0],
  [0, 0],
];

test.each([
  [/exp does not take dtype int8/, 'int8', (g, x) => g.exp(x)],
  [/add does not take dtype bool/, 'bool', (g, x) => g.add(x, x)],
  [/logicalNot does not take dtype float32/, 'float32', (g, x) => g.logicalNot(x)],
  [/reduceSum does not take dtype bool/, 'bool', (g, x) => g.reduceSum(x)],
  [/reduceMean does not take dtype bool/, 'bool', (g, x) => g.reduceMean(x)],
  [/condition of dtype bool/, 'float32', (g, x) => g.where(x, x, x)],
  [/dtypes differ: int32 and int8/, 'int32', (g, x) => g.add(x, g.cast(x, 'int8'))],
  [/b must be .*'int8'.* 200/, 'int8', (g, x) => g.add(x, 200)],
  [/b must be .*'int32'.* 0.5/, 'int32', (g, x) => g.mul(x, 0.5)],
  [/value must be .*'int8'.* 300/, 'int8', (g, x) => g.pad(x, FIRST_ROW, { value: 300 })],
  [/value must be .*'uint8'.* 0.5/, 'uint8', (g, x) => g.pad(x, FIRST_ROW, { value: 0.5 })],
  [/value must be .*'bool'.* 7/, 'bool', (g, x) => g.pad(x, FIRST_ROW, { value: 7 })],
  [/dtype must be .* 'int16'/, 'float32', (g, x) => g.cast(x, 'int16')],
  [/epsilon/, 'float32', (g, x) => g.layerNorm(x, { epsilon: -1 })],
  [/axis 2/, 'float32', (g, x) => g.reduceSum(x, { axes: [0, 2] })],
  [/each axis/, 'float32', (g, x) => g.transpose(x, [0, 0])],
  [/leaves axis 0/, 'float32', (g, x) => g.slice(x, [1, 0], [2, 3])],
  [/leaves axis 1/, 'float32', (g, x) => g.slice(x, [0, 0], [2, 2], { strides: [1, -1] })],
  [/parts/, 'float32', (g, x) => g.split(x, [1, 1])],
  [/broadcast/, 'float32', (g, x) => g.expand(x, [2])],
  [/repeats/, 'float32', (g, x) => g.tile(x, [2])],
  [/cannot be multiplied/, 'float32', (g, x) => g.matmul(x, x)],
])('a bad call is refused with %s', (message, dtype, call) =>
  expectBadArgument(
    refusalOf(lw, () => lw.compile((g) => call(g, g.input([2, 3], { dtype })))),
    message,
  ),
);
