// The operators that only plans have, each as a model of its own.
import { tfliteFile, type Field, type FileTensor } from '../peers/tflite-file.js';
import { elementCount, randomValues } from '../problem.ts';
import type { Random } from './random.ts';

/** Numbers are those of TFLite's schema. Operands without data are the model's inputs. */
interface Call {
  codes: [operator: number, options?: number];
  options?: Field[];
  operands: FileTensor[];
  shape: number[];
}
type Image = [n: number, h: number, w: number, c: number];

const MOST_VALUES = 1e6;
const INT32 = 2;
const FLOAT_ONE = 0x3f800000;

const floats = (...shape: number[]): FileTensor => ({
  shape,
  data: randomValues(elementCount(shape), 1, 7),
});
const ints = (values: number[], shape = [values.length]): FileTensor => ({
  shape,
  type: INT32,
  data: Int32Array.from(values),
});
const unary =
  (code: number) =>
  (shape: Image): Call => ({ codes: [code], operands: [{ shape }], shape });
const binary =
  (codes: Call['codes']) =>
  (shape: Image, random: Random): Call => {
    const other = random.pick([shape, [1, 1, 1, shape[3]], [...shape.slice(0, 3), 1]]);
    return { codes, options: [0], operands: [{ shape }, { shape: other }], shape };
  };
const resize =
  (codes: Call['codes'], options: Field[]) =>
  (input: Image, random: Random): Call => {
    const [n, h, w, c] = input;
    const scale = random.pick([2, 2, 0.3 + random.fraction()]);
    const size = [Math.ceil(h * scale), Math.ceil(w * scale)];
    return { codes, options, operands: [{ shape: input }, ints(size)], shape: [n, ...size, c] };
  };

export const NETWORK_OPERATORS: Record<string, (input: Image, random: Random) => Call> = {
  add: binary([0, 11]),
  mul: binary([18, 21]),
  sigmoid: unary(14),
  hardswish: unary(117),
  prelu: (shape) => ({ codes: [54], operands: [{ shape }, floats(1, 1, shape[3])], shape }),
  softmax: (shape) => ({ codes: [25, 9], options: [FLOAT_ONE], operands: [{ shape }], shape }),
  bilinear: resize([23, 15], [undefined, undefined, 0, 1]),
  nearest: resize([97, 74], [0, 1]),
  pad([n, h, w, c], random) {
    const [side, depth] = random.pick([
      [1, 0],
      [0, random.between(1, c)],
    ]);
    const margins = ints([0, 0, side, side, side, side, 0, depth], [4, 2]);
    return {
      codes: [34],
      operands: [{ shape: [n, h, w, c] }, margins],
      shape: [n, h + 2 * side, w + 2 * side, c + depth],
    };
  },
  concat([n, h, w, c], random) {
    const more = random.between(1, c);
    return {
      codes: [2, 10],
      options: [3],
      operands: [{ shape: [n, h, w, c] }, { shape: [n, h, w, more] }],
      shape: [n, h, w, c + more],
    };
  },
  mean: (input) => ({
    codes: [40, 27],
    options: [0],
    operands: [{ shape: input }, ints([1, 2])],
    shape: [input[0], input[3]],
  }),
  dense([, h, , c], random) {
    const [rows, outputs] = [random.pick([1, h]), random.size(1, 1024)];
    return {
      codes: [9, 8],
      options: [0],
      operands: [{ shape: [rows, c] }, floats(outputs, c), floats(outputs)],
      shape: [rows, outputs],
    };
  },
  convTranspose([n, h, w, c], random) {
    const [k, shape] = [random.between(2, 4), [n, 2 * h, 2 * w, random.size(1, Math.min(c, 32))]];
    return {
      codes: [67, 49],
      options: [0, 2, 2],
      operands: [ints(shape), floats(shape[3], k, k, c), { shape: [n, h, w, c] }],
      shape,
    };
  },
  depthToSpace([n, h, w, c]) {
    const depth = Math.ceil(c / 4);
    return {
      codes: [5, 94],
      options: [2],
      operands: [{ shape: [n, h, w, 4 * depth] }],
      shape: [n, 2 * h, 2 * w, depth],
    };
  },
};

function drawImage(random: Random): Image {
  for (;;) {
    const side = random.size(4, 512);
    const image: Image = [1, side, side, random.size(1, 2048)];
    if (elementCount(image) <= MOST_VALUES) return image;
  }
}

export interface DrawnModel {
  label: string;
  bytes: Uint8Array;
}

/** Draws a call of the operator, as a .tflite file. */
export function drawModel(name: string, random: Random): DrawnModel {
  const { codes, options, operands, shape } = NETWORK_OPERATORS[name](drawImage(random), random);
  const [indices, outputs] = [[...operands.keys()], [operands.length]];
  const inputs = indices.filter((index) => !operands[index].data);
  const bytes = tfliteFile({
    tensors: [...operands, { shape }],
    operators: [{ code: codes[0], optionsType: codes[1], options, inputs: indices, outputs }],
    inputs,
    outputs,
  });
  const label = `${name} ${inputs.map((index) => operands[index].shape.join('x')).join(', ')} > ${shape.join('x')}`;
  return { label, bytes };
}
