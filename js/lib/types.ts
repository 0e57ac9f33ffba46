/** The public types. docs/api.md explains them at length. */
import type { BINARY, REDUCTIONS, UNARY } from './builder/names.ts';

export type Build = 'scalar' | 'simd-x86' | 'simd-arm' | 'relaxed-x86' | 'relaxed-arm';
export type Layout = 'nhwc' | 'nchw';
export type FilterLayout = 'hwio' | 'oihw' | 'ohwi';
export type DataType = 'float32' | 'float16' | 'int8' | 'uint8' | 'int32' | 'int64' | 'bool';
/** Float16Array, where the program's TypeScript library declares it. */
type HalfArray = typeof globalThis extends { Float16Array: { prototype: infer Halves } }
  ? Halves
  : never;
/** A Uint16Array holds the bits of half floats. */
export type TensorData = Float32Array | HalfArray | Uint16Array;
/** Booleans are a Uint8Array of 0 and 1. */
export type IntegerData = Int8Array | Uint8Array | Uint8ClampedArray | Int32Array | BigInt64Array;
export type AnyData = TensorData | IntegerData;
export type ErrorCode =
  'out-of-memory' | 'disposed' | 'worker-failed' | 'invalid-model' | 'unsupported-model';

/** Any object with `data` and `shape`, or ONNX Runtime's `dims`. */
export type TensorLike<Data extends AnyData = TensorData> = {
  readonly data: Data;
  readonly dtype?: DataType;
  /** `null` says that it could be either, so that an operator on images has to be told. */
  readonly layout?: Layout | null;
} & ({ readonly shape: ArrayLike<number> } | { readonly dims: ArrayLike<number> });

/** A result. It owns its memory. */
export interface Tensor<Data extends AnyData = TensorData> {
  data: Data;
  shape: number[];
  dtype: DataType;
  /** `null` for four dimensions that could be in either layout. */
  layout: Layout | null;
}

/** An integer q stands for `scale * (q - zeroPoint)`. */
export interface Quantization {
  scale: number;
  zeroPoint: number;
}

/** One number for both axes, or `[height, width]`. */
export type Pair = number | readonly [number, number];

export type Padding =
  | Pair
  | { top?: number; bottom?: number; left?: number; right?: number }
  | 'valid'
  | 'same'
  | 'same-lower';

export type Activation =
  'relu' | 'relu6' | 'sigmoid' | 'hardswish' | { min?: number; max?: number };

export interface WindowOptions {
  /** Default: the input's own, else `'nhwc'`. */
  layout?: Layout;
  /** Default: 1 for convolutions, and the window for pooling without padding. */
  strides?: Pair;
  dilations?: Pair;
  padding?: Padding;
  activation?: Activation;
}

export interface DwconvOptions extends WindowOptions {
  /** One value per output channel. */
  bias?: TensorData;
  /** Default: `'hwio'` with NHWC, `'oihw'` with NCHW. */
  filterLayout?: FilterLayout;
}

export interface ConvOptions extends DwconvOptions {
  groups?: number;
  /** Default: `'auto'`. */
  algorithm?: 'auto' | 'direct' | 'winograd';
}

export interface PoolOptions extends WindowOptions {
  window: Pair;
  /** Round the output size up. */
  ceil?: boolean;
}

export interface AvgpoolOptions extends PoolOptions {
  /** Divide by padding too, as PyTorch does. */
  countPadding?: boolean;
}

/** A tensor inside a plan that is being built. */
export interface Value {
  readonly shape: readonly number[];
  readonly dtype: DataType;
}

export interface InputOptions {
  dtype?: DataType;
  /** Default: that of the first operator to read it. */
  layout?: Layout;
  name?: string;
  /** Only describes the port: operators see the integers. */
  quantization?: Quantization;
}

/** A value, or a constant. */
export type Operand = Value | TensorLike<AnyData> | number;

export interface ActivationOptions {
  activation?: Activation;
}

export interface DenseOptions extends ActivationOptions {
  bias?: TensorData;
  /** `[inputs, outputs]` or the reverse. Needed only if the filter is square. */
  filterLayout?: 'io' | 'oi';
}

export interface ConvTransposeOptions extends Omit<DwconvOptions, 'dilations'> {
  /** The output's height and width. */
  size?: Pair;
  groups?: number;
}

export interface ResizeOptions {
  size: Pair;
  /** Default: `'bilinear'`. */
  mode?: 'bilinear' | 'nearest';
  /** Default: `'half-pixel'`. */
  corners?: 'half-pixel' | 'align' | 'asymmetric';
  layout?: Layout;
}

export interface ReduceOptions {
  /** Default: all. */
  axes?: number | readonly number[];
  keepDims?: boolean;
}

export interface NormOptions {
  /** The first of the axes to normalise over, which go on to the last. Default: -1. */
  axis?: number;
  /** Default: 1e-5. */
  epsilon?: number;
  scale?: Operand;
  bias?: Operand;
}

export interface PadOptions {
  /** Default: `'constant'`. The others are NumPy's. */
  mode?: 'constant' | 'edge' | 'reflect' | 'symmetric' | 'wrap';
  value?: number;
}

export interface ScatterOptions {
  /** How an update meets what is there. Default: `'none'`, which replaces it. */
  reduction?: 'none' | 'add' | 'mul' | 'maximum' | 'minimum';
}

export interface ArgOptions {
  /** Default: -1. */
  axis?: number;
  keepDims?: boolean;
  /** Give the last of equal values, and not the first. */
  last?: boolean;
}

export interface SuppressionOptions {
  /** Default: all. */
  maxPerClass?: number;
  /** A box that overlaps a better one by more is dropped. Default: 0.5. */
  iouThreshold?: number;
  /** A box needs a higher score. Default: none. */
  scoreThreshold?: number;
  /** A box is its centre and then its size, and not two opposite corners. */
  centred?: boolean;
}

export interface GridSampleOptions {
  /** Default: `'bilinear'`. */
  mode?: 'bilinear' | 'nearest' | 'bicubic';
  /** What lies outside the image. Default: `'zero'`. */
  border?: 'zero' | 'edge' | 'reflect';
  /** Default: `'half-pixel'`. */
  corners?: 'half-pixel' | 'align';
  layout?: Layout;
}

/** `scale` and `bias` have one value for each channel. */
export interface ChannelNormOptions extends Omit<NormOptions, 'axis'> {
  /** At any rank, `'nchw'` means channels on axis 1, and `'nhwc'` on the last. */
  layout?: Layout;
}

export interface ResponseNormOptions extends Pick<ChannelNormOptions, 'layout'> {
  /** The channels in a window. */
  size: number;
  /** Scales the mean of their squares. Default: 1e-4. */
  alpha?: number;
  /** Default: 0.75. */
  beta?: number;
  /** Default: 1. */
  bias?: number;
}

/** For D directions, a batch of B, H units and G gates. */
export interface RecurrentOptions {
  /** A constant `[D, G * H]`, or both biases as ONNX's `[D, 2 * G * H]`. */
  bias?: Operand;
  recurrentBias?: Operand;
  /** `[D, B, H]`. Default: zeros. */
  initialHiddenState?: Operand;
  /** Integers `[B]`. Past its length, a sequence keeps its state and gives zeros. */
  lengths?: Operand;
  /** Run an only direction from the last step to the first. */
  reversed?: boolean;
  /** Bounds the input of each gate. */
  clip?: number;
}

export interface LstmOptions extends RecurrentOptions {
  initialCellState?: Operand;
  /** `[D, 3 * H]`, for the input, output and forget gates. */
  peepholeWeight?: Operand;
  /** The forget gate is 1 minus the input gate. */
  coupleGates?: boolean;
}

export interface GruOptions extends RecurrentOptions {
  /** The reset gate scales the recurrent product, and not the state. Default: true. */
  resetAfter?: boolean;
}

type Methods<Names extends readonly string[], Method> = Record<Names[number], Method>;

export interface Builder
  extends
    Methods<typeof UNARY, (input: Operand) => Value>,
    Methods<typeof BINARY, (a: Operand, b: Operand, options?: ActivationOptions) => Value>,
    Methods<typeof REDUCTIONS, (input: Value, options?: ReduceOptions) => Value> {
  input(shape: ArrayLike<number>, options?: InputOptions): Value;
  dwconv(input: Value, filter: TensorLike, options?: DwconvOptions): Value;
  conv(input: Value, filter: TensorLike, options?: ConvOptions): Value;
  maxpool(input: Value, options: PoolOptions): Value;
  avgpool(input: Value, options: AvgpoolOptions): Value;
  constant(tensor: TensorLike<AnyData> | number): Value;
  /** The same value, with a name for its port if it is returned. */
  output(value: Value, options: { name?: string; quantization?: Quantization }): Value;
  activate(input: Value, activation: Activation): Value;
  /** A number as the slope gives leaky ReLU. */
  prelu(input: Value, slope: Operand): Value;
  /** `alpha * x + beta`, clamped to [0, 1]. Defaults: 0.2 and 0.5. */
  hardsigmoid(input: Value, options?: { alpha?: number; beta?: number }): Value;
  /** Default: an `alpha` of 1. */
  elu(input: Value, options?: { alpha?: number }): Value;
  where(condition: Operand, a: Operand, b: Operand): Value;
  cast(input: Value, dtype: DataType): Value;
  softmax(input: Value, options?: { axis?: number; beta?: number }): Value;
  logSoftmax(input: Value, options?: { axis?: number; beta?: number }): Value;
  layerNorm(input: Value, options?: NormOptions): Value;
  rmsNorm(input: Value, options?: NormOptions): Value;
  matmul(a: Operand, b: Operand, options?: ActivationOptions): Value;
  /** One `[before, after]` for each dimension. */
  pad(input: Value, padding: readonly (readonly number[])[], options?: PadOptions): Value;
  /** Axis i of the result is `axes[i]` of the input. By default they are reversed. */
  transpose(input: Value, axes?: readonly number[]): Value;
  /** `sizes` elements along each axis, from `starts` on and `strides` apart. */
  slice(
    input: Value,
    starts: readonly number[],
    sizes: readonly number[],
    options?: { strides?: readonly number[] },
  ): Value;
  /** Into a number of equal parts, or parts of the sizes listed. By default along the last axis. */
  split(input: Value, parts: number | readonly number[], options?: { axis?: number }): Value[];
  expand(input: Value, shape: ArrayLike<number>): Value;
  tile(input: Value, repeats: ArrayLike<number>): Value;
  concat(values: readonly Operand[], options?: ActivationOptions & { axis?: number }): Value;
  /** One size may be -1. */
  reshape(input: Value, shape: ArrayLike<number>): Value;
  /** Over height and width. */
  mean(input: Value, options?: { keepDims?: boolean; layout?: Layout }): Value;
  dense(input: Value, filter: TensorLike, options?: DenseOptions): Value;
  convTranspose(input: Value, filter: TensorLike, options?: ConvTransposeOptions): Value;
  depthToSpace(input: Value, options: { blockSize: number; layout?: Layout }): Value;
  spaceToDepth(input: Value, options: { blockSize: number; layout?: Layout }): Value;
  resize(input: Value, options: ResizeOptions): Value;
  notEqual(a: Operand, b: Operand): Value;
  isNaN(input: Operand): Value;
  isInf(input: Value): Value;
  /** The gathers and scatters work along axis 0 by default. An index outside is clamped. */
  gather(input: Operand, indices: Operand, options?: { axis?: number; batchDims?: number }): Value;
  gatherElements(input: Operand, indices: Operand, options?: { axis?: number }): Value;
  gatherND(input: Operand, indices: Operand, options?: { batchDims?: number }): Value;
  scatterElements(
    input: Operand,
    indices: Operand,
    updates: Operand,
    options?: ScatterOptions & { axis?: number },
  ): Value;
  scatterND(input: Operand, indices: Operand, updates: Operand, options?: ScatterOptions): Value;
  /** Defaults: the last axis of the result, 0 and 1. */
  oneHot(
    indices: Operand,
    depth: number,
    options?: { axis?: number; off?: Operand; on?: Operand },
  ): Value;
  /** By default it keeps the upper triangle, from the main diagonal on. */
  triangular(input: Value, options?: { upper?: boolean; diagonal?: number }): Value;
  arange(start: number, stop: number, options?: { step?: number; dtype?: DataType }): Value;
  cumulativeSum(
    input: Value,
    options?: { axis?: number; exclusive?: boolean; reversed?: boolean },
  ): Value;
  argMax(input: Value, options?: ArgOptions): Value;
  argMin(input: Value, options?: ArgOptions): Value;
  topK(
    input: Value,
    k: number,
    options?: { axis?: number; smallest?: boolean },
  ): [values: Value, indices: Value];
  /** `[rank, elements]`, of which the first `count` columns are coordinates. */
  nonzero(input: Value): [coordinates: Value, count: Value];
  /** Of boxes `[B, N, 4]` and scores `[B, C, N]`. The first `count` rows are (batch, class, box). */
  nonMaxSuppression(
    boxes: Operand,
    scores: Operand,
    options?: SuppressionOptions,
  ): [rows: Value, count: Value];
  /** Output i along the axis is the sum over t of `weights[i, t]` times input `indices[i, t]`. */
  resample(input: Value, indices: Operand, weights: Operand, options?: { axis?: number }): Value;
  /** The grid is `[N, H, W, 2]` of (x, y), in which the image spans -1 to 1. */
  gridSample(input: Operand, grid: Operand, options?: GridSampleOptions): Value;
  batchNorm(input: Value, mean: Operand, variance: Operand, options?: ChannelNormOptions): Value;
  instanceNorm(input: Value, options?: ChannelNormOptions): Value;
  localResponseNorm(input: Value, options: ResponseNormOptions): Value;
  /**
   * Of an input `[T, B, I]`, with constant weights `[D, 4 * H, I]` and `[D, 4 * H, H]` for the
   * input, output, forget and cell gates. The sequence is `[T, D, B, H]`.
   */
  lstm(
    input: Value,
    weight: Operand,
    recurrentWeight: Operand,
    options?: LstmOptions,
  ): [sequence: Value, hidden: Value, cell: Value];
  /** The same with three gates: update, reset and hidden. */
  gru(
    input: Value,
    weight: Operand,
    recurrentWeight: Operand,
    options?: GruOptions,
  ): [sequence: Value, hidden: Value];
}

/** RGBA bytes, such as an `ImageData`. */
export interface Pixels {
  readonly data: Uint8Array | Uint8ClampedArray;
  readonly width: number;
  readonly height: number;
}

export interface PixelOptions {
  /** Default: 1 / 255. */
  scale?: number;
  /** Added after scaling. Default: 0. */
  offset?: number;
  /** For a port whose axes could be read either way. */
  layout?: Layout;
}

export type Shape = readonly number[];

/** A plan's input or output, which lives in WebAssembly memory. */
export interface Port<Data extends AnyData = TensorData, Known extends Shape | null = Shape> {
  readonly name: string;
  /** The current shape. In a model with open sizes it is `null` until they are known. */
  readonly shape: Known;
  /** The declared shape, with a string for each open size; `null` if even the rank is open. */
  readonly signature: readonly (number | string)[] | null;
  readonly dtype: DataType;
  /** `null` for four dimensions that could be in either layout. */
  readonly layout: Layout | null;
  readonly quantization?: Quantization;
  /** Copies data in, or lends a view to a callback that fills it. */
  write(source: Input | ((view: Data) => unknown)): void;
  /** Writes an image of the port's size. Alpha is dropped for three channels. */
  writePixels(image: Pixels | Pixels['data'], options?: PixelOptions): void;
  /** Copies the data into a fresh array, or into the one given. */
  read(into?: Data): Data;
  /** Lends a view to a callback, and returns the callback's result. */
  read<Result>(use: (view: Data) => Result): Result;
}

/** A tensor, or a bare array of the port's current shape. */
export type Input = TensorLike<AnyData> | AnyData;

export interface Step {
  /** Fused operators are joined, as in 'conv+add+activate'. */
  name: string;
  shape: number[];
  milliseconds: number;
}

export type Pass =
  | 'fold-constants'
  | 'recognise-activations'
  | 'recognise-norms'
  | 'channels-last'
  | 'fold-scales'
  | 'fold-padding'
  | 'fuse-elementwise'
  | 'in-place';

export interface CompileOptions {
  /** `false` runs every operator by itself, as it was added. */
  fuse?: boolean;
  /** Rewrites to leave out, for finding which one changes a result or a time. */
  skip?: readonly Pass[];
}

/** `Data` is the kind of array that its outputs give. */
export interface Plan<Data extends AnyData = TensorData, Known extends Shape | null = Shape> {
  readonly inputs: readonly Port<Data, Known>[];
  readonly outputs: readonly Port<Data, Known>[];
  /** Writes one argument to each input, runs, and returns a copy of each output. */
  run(...inputs: Input[]): Tensor<Data>[];
  /** The same by name. */
  run(inputs: Readonly<Record<string, Input>>): Record<string, Tensor<Data>>;
  /** Runs on what the input ports hold. Copies nothing and allocates nothing. */
  invoke(): void;
  /** Runs on what the input ports hold, and times each step. */
  profile(): Step[];
  dispose(): void;
  [Symbol.dispose](): void;
}

export interface ModelOptions {
  /** Shapes for inputs with open sizes, by name. */
  shapes?: Readonly<Record<string, ArrayLike<number>>>;
  /** Names of any tensors to give in place of the file's outputs. */
  outputs?: readonly string[];
  /** For every convolution. Default: `'auto'`. */
  algorithm?: 'auto' | 'direct';
  /** The most that the weights and the tensors alive at once may total. Default: 1 GiB. */
  maxBytes?: number;
  /** The most multiply-adds, and elements read by other operators, in one run. Default: 1e13. */
  maxOperations?: number;
}

/** A plan that was read from a file. It plans again when shapes or steering values change. */
export interface Model<
  Data extends AnyData = TensorData,
  Known extends Shape | null = Shape | null,
> extends Plan<Data, Known> {
  /** Gives inputs new shapes, by name. Those that change hold zeros. */
  resize(shapes: Readonly<Record<string, ArrayLike<number>>>): void;
}

export interface Lanewise {
  readonly build: Build;
  /** The threads really in use. */
  readonly threads: number;
  /** Why those are fewer than were asked for, or undefined if they are not. */
  readonly whyFewerThreads?: string;
  /** All bytes allocated in WebAssembly memory. */
  readonly bytesInUse: number;
  dwconv<Data extends TensorData>(
    input: TensorLike<Data>,
    filter: TensorLike,
    options?: DwconvOptions,
  ): Tensor<Data>;
  conv<Data extends TensorData>(
    input: TensorLike<Data>,
    filter: TensorLike,
    options?: ConvOptions,
  ): Tensor<Data>;
  maxpool<Data extends TensorData>(input: TensorLike<Data>, options: PoolOptions): Tensor<Data>;
  avgpool<Data extends TensorData>(input: TensorLike<Data>, options: AvgpoolOptions): Tensor<Data>;
  /** Makes a plan whose outputs are the values that `build` returns. */
  compile<Data extends AnyData = TensorData>(
    build: (builder: Builder) => Value | readonly Value[],
    options?: CompileOptions,
  ): Plan<Data>;
  /** Frees everything, including this instance's plans. */
  dispose(): void;
  [Symbol.dispose](): void;
}

export interface LoadOptions {
  /** Default: the first of `supportedBuilds()`. */
  build?: Build;
  /** How many threads to use at most. Default: 1. */
  threads?: number | 'auto';
  /** Milliseconds that a worker may be late with its part of a job. Default: 10,000. */
  workerTimeout?: number;
  /**
   * One of the package's .wasm files, to use in place of the one that `load` would find: its URL
   * (in Node also its path), its bytes as an `ArrayBuffer` or a view, or a `WebAssembly.Module`.
   * `build` then follows from it.
   */
  wasm?: string | object;
}
