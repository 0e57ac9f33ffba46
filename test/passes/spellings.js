// Activations and norms as exporters spell them out, under the name of the operator that each is.

const relu6Gate = (g, x) => g.activate(g.add(x, 3), 'relu6');
const erfGate = (g, x) => g.add(g.erf(g.div(x, Math.SQRT2)), 1);
const tanhGate = (g, x, cube) =>
  g.add(1, g.tanh(g.mul(Math.sqrt(2 / Math.PI), g.add(x, g.mul(0.044715, cube)))));

export const SPELT_ACTIVATIONS = [
  ['hardswish', (g, x) => g.mul(g.mul(x, relu6Gate(g, x)), 1 / 6)],
  ['hardswish', (g, x) => g.div(g.mul(relu6Gate(g, x), x), 6)],
  ['hardswish', (g, x) => g.mul(x, g.div(relu6Gate(g, x), 6))],
  ['hardswish', (g, x) => g.mul(g.mul(0.16666667, x), g.add(3, x, { activation: 'relu6' }))],
  ['hardswish', (g, x) => g.mul(x, g.hardsigmoid(x, { alpha: 1 / 6 }))],
  ['hardsigmoid', (g, x) => g.div(relu6Gate(g, x), 6)],
  ['hardsigmoid', (g, x) => g.activate(g.add(g.mul(x, 0.2), 0.5), { min: 0, max: 1 })],
  ['hardsigmoid', (g, x) => g.add(0.25, g.mul(-2, x), { activation: { min: 0, max: 1 } })],
  ['silu', (g, x) => g.mul(x, g.sigmoid(x))],
  ['silu', (g, x) => g.mul(g.activate(x, 'sigmoid'), x)],
  ['silu', (g, x) => g.mul(x, g.sigmoid(g.mul(x, 1)))],
  ['mish', (g, x) => g.mul(x, g.tanh(g.softplus(x)))],
  ['gelu', (g, x) => g.mul(g.mul(x, erfGate(g, x)), 0.5)],
  ['gelu', (g, x) => g.mul(g.mul(0.5, x), g.add(1, g.erf(g.mul(x, Math.SQRT1_2))))],
  ['gelu', (g, x) => g.mul(x, g.div(erfGate(g, x), 2))],
  ['geluTanh', (g, x) => g.mul(g.mul(0.5, x), tanhGate(g, x, g.pow(x, 3)))],
  ['geluTanh', (g, x) => g.mul(0.5, g.mul(x, tanhGate(g, x, g.mul(x, g.mul(x, x)))))],
];

// Large enough that rounding is not magnified where a line's values are nearly equal.
const EPSILON = 0.01;

export const meanOf = (g, x, axes) => g.reduceMean(x, { axes, keepDims: true });
export const centred = (g, x, axes) => g.sub(x, meanOf(g, x, axes));
export const spreadOf = (g, square, axes) => g.sqrt(g.add(meanOf(g, square, axes), EPSILON));

function distributed(g, x, axes, scaled) {
  const mean = meanOf(g, x, axes);
  const deviation = g.sub(x, mean);
  const gain = scaled(g.reciprocal(spreadOf(g, g.mul(deviation, deviation), axes)));
  return g.add(g.mul(x, gain), g.sub(0.25, g.mul(mean, gain)));
}

/** Each starts with the steps that it comes to. */
export const SPELT_NORMS = [
  [
    ['layerNorm'],
    (g, x, axes, d = centred(g, x, axes)) => g.div(d, spreadOf(g, g.pow(d, 2), axes)),
  ],
  [
    ['layerNorm'],
    (g, x, axes, d = centred(g, x, axes)) =>
      g.div(centred(g, x, axes), spreadOf(g, g.mul(d, d), axes)),
  ],
  [
    ['layerNorm'],
    (g, x, axes, d = centred(g, x, axes)) => g.mul(g.div(1, spreadOf(g, g.mul(d, d), axes)), d),
  ],
  [['layerNorm', 'layerNorm'], (g, x, axes) => distributed(g, x, axes, (gain) => gain)],
  [
    ['layerNorm', 'layerNorm', 'layerNorm'],
    (g, x, axes) => distributed(g, x, axes, (gain) => g.mul(gain, 1.5)),
  ],
  [['rmsNorm'], (g, x, axes) => g.div(x, spreadOf(g, g.pow(x, 2), axes))],
  [['rmsNorm'], (g, x, axes) => g.mul(x, g.reciprocal(spreadOf(g, g.mul(x, x), axes)))],
];
