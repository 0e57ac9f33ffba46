// MobileNet's inverted residual blocks, in two spellings with the same results.
import type { Builder, Value } from 'lanewise';
import { randomValues, type Floats } from '../problem.ts';

/** A convolution with batch norm, and maybe hardswish. */
interface Stage {
  op: 'conv' | 'dwconv';
  /** In OIHW order. */
  filter: { data: Floats; shape: number[] };
  strides: number;
  scale: Floats;
  shift: Floats;
  hasHardswish: boolean;
}

export interface Block {
  stages: Stage[];
  isResidual: boolean;
}

export type BlockSizes = [from: number, expanded: number, to: number, k: number, strides: number];

/** Three convolutions with two each for batch norm, two hardswishes of four, and the sum. */
export const NODES_IN_RESIDUAL_BLOCK = 18;

function stage(op: Stage['op'], shape: number[], strides: number, hasHardswish: boolean): Stage {
  const [outputs, taps] = [shape[0], shape[1] * shape[2] * shape[3]];
  return {
    op,
    // This scale keeps the values near 1 from stage to stage.
    filter: { data: randomValues(outputs * taps, 2 / Math.sqrt(taps), taps), shape },
    strides,
    scale: randomValues(outputs, 0.5, 2).map((value) => value + 1),
    shift: randomValues(outputs, 0.5, 3),
    hasHardswish,
  };
}

export const makeBlock = ([from, expanded, to, k, strides]: BlockSizes): Block => ({
  stages: [
    stage('conv', [expanded, from, 1, 1], 1, true),
    stage('dwconv', [expanded, 1, k, k], strides, true),
    stage('conv', [to, expanded, 1, 1], 1, false),
  ],
  isResidual: from === to && strides === 1,
});

type Spelling = (g: Builder, x: Value, stage: Stage) => Value;

const WINDOW = { padding: 'same', filterLayout: 'oihw' } as const;

/** NCHW, with batch norm and hardswish spelt out. */
export const asExported: Spelling = (g, x, { op, filter, strides, scale, shift, hasHardswish }) => {
  const perChannel = (data: Floats) => ({ data, shape: [1, data.length, 1, 1] });
  const sums = g[op](x, filter, { ...WINDOW, strides, layout: 'nchw' });
  const y = g.add(g.mul(sums, perChannel(scale)), perChannel(shift));
  if (!hasHardswish) return y;
  return g.mul(g.mul(y, g.activate(g.add(y, 3), { min: 0, max: 6 })), 1 / 6);
};

/** NHWC, with batch norm folded into the weights. */
export const byHand: Spelling = (g, x, { op, filter, strides, scale, shift, hasHardswish }) => {
  const taps = filter.data.length / scale.length;
  const data = filter.data.map((weight, index) => weight * scale[Math.floor(index / taps)]);
  const activation = hasHardswish ? 'hardswish' : undefined;
  return g[op](x, { ...filter, data }, { ...WINDOW, strides, bias: shift, activation });
};

export const chain = (g: Builder, input: Value, blocks: Block[], spell: Spelling): Value =>
  blocks.reduce((x, { stages, isResidual }) => {
    const y = stages.reduce((value, each) => spell(g, value, each), x);
    return isResidual ? g.add(x, y) : y;
  }, input);
