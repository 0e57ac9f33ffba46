import { axis, groupCount, label, taps, type Layer } from './layer.ts';

export type Layout = 'nhwc' | 'nchw';
export type Shape = [number, number, number, number];
export type Floats = Float32Array<ArrayBuffer>;

export interface Tensor {
  data: Floats;
  shape: Shape;
}

/** A layer with the data that every engine runs it on. */
export interface Problem {
  layer: Layer;
  input: Record<Layout, Tensor>;
  /** `hwio` and `ohwi` have the depthwise shapes of TensorFlow and TFLite for a `dwconv`. */
  filter: Record<'hwio' | 'oihw' | 'ohwi', Tensor>;
  bias: Floats;
  /** In NHWC order. */
  outputShape: Shape;
}

export const elementCount = (shape: number[]): number => shape.reduce((a, b) => a * b, 1);

export function randomValues(length: number, scale: number, seed: number): Floats {
  const values = new Float32Array(length);
  for (let i = 0, state = seed; i < length; i++) {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    values[i] = (state / 2 ** 31) * scale;
  }
  return values;
}

export function transpose({ data, shape }: Tensor, order: Shape): Tensor {
  const strides = [shape[1] * shape[2] * shape[3], shape[2] * shape[3], shape[3], 1];
  const size = order.map((from) => shape[from]) as Shape;
  const step = order.map((from) => strides[from]) as Shape;
  const moved = new Float32Array(data.length);
  let next = 0;
  for (let a = 0; a < size[0]; a++)
    for (let b = 0; b < size[1]; b++)
      for (let c = 0; c < size[2]; c++)
        for (let d = 0; d < size[3]; d++)
          moved[next++] = data[a * step[0] + b * step[1] + c * step[2] + d * step[3]];
  return { data: moved, shape: size };
}

export function makeProblem(layer: Layer): Problem {
  const { n, h, w, c, co, k, kh, m } = layer;
  // Halves hold these values exactly.
  const data = randomValues(n * h * w * c, 2048, 1);
  for (let i = 0; i < data.length; i++) data[i] = Math.round(data[i]) / 2048;
  const nhwc: Tensor = { data, shape: [n, h, w, c] };
  // This scale spreads the outputs over both ends of ReLU6.
  const weights = randomValues(taps(layer) * co, 6 / Math.sqrt(taps(layer)), 2);
  const hwio: Tensor = { data: weights, shape: [kh, k, c / groupCount(layer), co] };
  const oihw = transpose(hwio, [3, 2, 0, 1]);
  return {
    layer,
    input: { nhwc, nchw: transpose(nhwc, [0, 3, 1, 2]) },
    filter:
      layer.op === 'conv'
        ? { hwio, oihw, ohwi: transpose(hwio, [3, 0, 1, 2]) }
        : {
            hwio: { data: weights, shape: [kh, k, c, m] },
            oihw,
            ohwi: { data: weights, shape: [1, kh, k, co] },
          },
    bias: randomValues(co, 1, 3).map((value) => value + 2),
    outputShape: [n, axis(layer, 'h').outputs, axis(layer, 'w').outputs, co],
  };
}

/** What an engine computed. */
export interface Answer {
  name: string;
  layout: Layout;
  data: Floats;
  isRoundedToHalf?: boolean;
}

/** The same answer in NHWC order. Throws if it has the wrong length. */
export function inNhwc({ layer, outputShape }: Problem, answer: Answer): Answer {
  const [n, h, w, c] = outputShape;
  const { name, layout, data } = answer;
  if (data.length !== elementCount(outputShape)) {
    throw new Error(
      `${label(layer)}: ${name} gave ${data.length} values for [${outputShape.join()}]`,
    );
  }
  if (layout === 'nhwc') return answer;
  return {
    ...answer,
    layout: 'nhwc',
    data: transpose({ data, shape: [n, c, h, w] }, [0, 2, 3, 1]).data,
  };
}

/** Throws unless two answers agree to within rounding. */
export function assertAgree(problem: Problem, a: Answer, b: Answer): void {
  const { layer, outputShape } = problem;
  const [, h, w, c] = outputShape;
  const where = `${layer.op} ${label(layer)}`;
  const [left, right] = [inNhwc(problem, a).data, inNhwc(problem, b).data];
  const tolerance = layer.op === 'maxpool' ? 0 : 1e-4 * Math.sqrt(taps(layer));
  const roundings = [a, b].filter((answer) => answer.isRoundedToHalf).length;
  const rounding = layer.op === 'maxpool' ? 0 : roundings * 2 ** -11;
  let at = 0;
  while (Math.abs(left[at] - right[at]) <= tolerance + rounding * Math.abs(left[at])) at++;
  if (at === left.length) return;
  const cell = [at / c / w / h, (at / c / w) % h, (at / c) % w, at % c].map(Math.floor);
  throw new Error(
    `${where}: at n,y,x,c = ${cell.join()} ${a.name} gave ${left[at]} but ${b.name} ${right[at]}`,
  );
}

/** Of the input and the output together. */
export const tensorElements = ({ input, outputShape }: Problem): number =>
  input.nhwc.data.length + elementCount(outputShape);
