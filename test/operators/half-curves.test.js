import { withFreshInstance } from '../support/instance.js';
import { toHalves } from './network/half-bits.js';

let lw;
withFreshInstance((instance) => (lw = instance));

const tensor = (shape, ...values) => ({ shape, data: Float32Array.from(values) });
const SHAPE = [1, 1, 2, 1];

// The mean of these neighbouring halves is no half, and hard-swish magnifies its rounding.
const [LOW, HIGH] = [-3, -3 + 2 ** -9];
const x = toHalves(tensor(SHAPE, LOW, HIGH));
const mean = (LOW + HIGH) / 2;
const [expected] = toHalves(tensor([1], (mean * (mean + 3)) / 6)).data;
const activation = 'hardswish';
const filter = (...shape) => tensor(shape, 0.5, 0.5);
const planned = (build) =>
  lw.compile((g) => build(g, g.input(SHAPE, { dtype: 'float16' }))).run(x)[0];

test.each([
  ['dwconv', () => lw.dwconv(x, filter(1, 2, 1, 1), { activation })],
  ['conv', () => lw.conv(x, filter(1, 2, 1, 1), { activation })],
  ['avgpool', () => lw.avgpool(x, { window: [1, 2], activation })],
  ['dense', () => planned((g, y) => g.dense(g.reshape(y, [1, 2]), filter(2, 1), { activation }))],
  ['add', () => planned((g, y) => g.add(y, mean - LOW, { activation }))],
])('%s of halves rounds once, after its activation', (_, call) => {
  const { data, dtype } = call();
  expect([dtype, data[0]]).toEqual(['float16', expected]);
});
