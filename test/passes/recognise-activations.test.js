import { tensorsOf, testing } from './compare.js';
import { SPELT_ACTIVATIONS } from './spellings.js';

const { outcomeOf, stepsOf, testRandomGraphs } = testing('recognise-activations');

const sweep = { shape: [3, 67], data: Float32Array.from({ length: 201 }, (_, at) => at / 10 - 10) };
const inputs = [sweep, ...tensorsOf(sweep.shape)];

describe.each(SPELT_ACTIVATIONS)('%s as %s', (name, spell) => {
  test('becomes one step', () => expect(stepsOf((g, x) => spell(g, x), inputs)).toEqual([name]));

  test('gives NaN and large values where its parts did', () => {
    const data = Float32Array.of(NaN, Infinity, 1e30, -1e30, -100, 100, 0);
    for (const value of data)
      expect(stepsOf(spell, [{ data: Float32Array.of(value), shape: [1] }])).toEqual([name]);
  });

  test('gives its limit at minus infinity, where its parts may multiply that by zero', () => {
    const [far, infinite] = outcomeOf(spell, [
      { data: Float32Array.of(-1e30, -Infinity), shape: [2] },
    ]).results[0].data;
    expect(Math.abs(infinite - far)).toBe(0);
  });
});

const gate = (g, x, shift = 3, max = 6) => g.activate(g.add(x, shift), { min: 0, max });
const gelu = (g, x, { inner = Math.SQRT1_2, shift = 1, outer = 0.5 }) =>
  g.mul(g.mul(x, g.add(g.erf(g.mul(x, inner)), shift)), outer);
const geluTanh = (g, x, { power = 3, weight = 0.044715 }) => {
  const cubic = g.mul(g.add(x, g.mul(g.pow(x, power), weight)), Math.sqrt(2 / Math.PI));
  return g.mul(g.mul(x, 0.5), g.add(g.tanh(cubic), 1));
};

test.each([
  ['hardswish', 'another shift', (g, x) => g.div(g.mul(x, gate(g, x, 2.99)), 6)],
  ['hardswish', 'another limit', (g, x) => g.div(g.mul(x, gate(g, x, 3, 5)), 6)],
  ['hardswish', 'another divisor', (g, x) => g.mul(g.mul(x, gate(g, x)), 0.167)],
  ['hardswish', 'a gate on another value', (g, x, y) => g.div(g.mul(x, gate(g, y)), 6)],
  ['hardswish', "ONNX's default hardsigmoid", (g, x) => g.mul(x, g.hardsigmoid(x))],
  ['hardswish', 'a clamp inside', (g, x) => g.div(g.mul(x, gate(g, x), { activation: 'relu' }), 6)],
  ['hardswish', 'six divided by it', (g, x) => g.div(6, g.mul(x, gate(g, x)))],
  [
    'hardswish',
    'a shift for each row',
    (g, x) => g.div(g.mul(x, gate(g, x, { shape: [3, 1], data: Float32Array.of(3, 1, 2) })), 6),
  ],
  ['hardsigmoid', 'other limits', (g, x) => g.activate(g.add(g.mul(x, 0.2), 0.5), 'relu6')],
  [
    'hardsigmoid',
    'a subtraction',
    (g, x) => g.sub(g.mul(x, 0.2), 0.5, { activation: { min: 0, max: 1 } }),
  ],
  ['silu', 'a gate on another value', (g, x, y) => g.mul(x, g.sigmoid(y))],
  ['silu', 'a scale inside', (g, x) => g.mul(x, g.sigmoid(g.mul(x, 1.702)))],
  ['silu', 'a division', (g, x) => g.div(x, g.sigmoid(x))],
  ['silu', 'a third factor', (g, x, y) => g.mul(g.mul(x, y), g.sigmoid(x))],
  ['mish', 'no softplus', (g, x) => g.mul(x, g.tanh(x))],
  ['gelu', 'another scale inside', (g, x) => gelu(g, x, { inner: 0.7 })],
  ['gelu', 'another shift', (g, x) => gelu(g, x, { shift: 2 })],
  ['gelu', 'another scale outside', (g, x) => gelu(g, x, { outer: 1 })],
  ['geluTanh', 'a square', (g, x) => geluTanh(g, x, { power: 2 })],
  ['geluTanh', 'another weight', (g, x) => geluTanh(g, x, { weight: 0.05 })],
])('does not take for %s one with %s', (name, _, call) =>
  expect(stepsOf(call, inputs)).not.toContain(name),
);

test('keeps the rank that a constant adds', () => {
  const one = { shape: [1, 1, 1], data: Float32Array.of(1) };
  expect(stepsOf((g, x) => g.mul(g.mul(x, one), g.sigmoid(x)), inputs)).not.toContain('silu');
});

test('keeps a part that something else reads', () => {
  const call = (g, x, _, part = g.sigmoid(x)) => [g.mul(x, part), part];
  expect(stepsOf(call, inputs)).toEqual(['sigmoid', 'silu']);
});

testRandomGraphs({ favours: 'activations' });
