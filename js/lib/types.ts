/** The public types. docs/api.md explains them at length. */

export type Build = 'scalar' | 'simd-x86' | 'simd-arm' | 'relaxed-x86' | 'relaxed-arm';
export type Layout = 'nhwc' | 'nchw';
export type FilterLayout = 'hwio' | 'oihw' | 'ohwi';
export type DataType = 'float32' | 'float16';
/** Float16Array, where the program's TypeScript library declares it. */
type HalfArray = typeof globalThis extends { Float16Array: { prototype: infer Halves } }
  ? Halves
  : never;
/** A Uint16Array holds the bits of half floats. */
export type TensorData = Float32Array | HalfArray | Uint16Array;
export type ErrorCode =
  'out-of-memory' | 'disposed' | 'worker-failed' | 'invalid-model' | 'unsupported-model';

/** Any object with `data` and `shape`, or ONNX Runtime's `dims`. */
export type TensorLike<Data extends TensorData = TensorData> = {
  readonly data: Data;
  readonly dtype?: DataType;
  readonly layout?: Layout;
} & ({ readonly shape: ArrayLike<number> } | { readonly dims: ArrayLike<number> });

/** A result. It owns its memory. */
export interface Tensor<Data extends TensorData = TensorData> {
  data: Data;
  shape: number[];
  dtype: DataType;
  layout: Layout;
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
}

/** A value, or a constant. */
export type Operand = Value | TensorLike | number;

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
}

export interface ResizeOptions {
  size: Pair;
  /** Default: `'bilinear'`. */
  mode?: 'bilinear' | 'nearest';
  /** Default: `'half-pixel'`. */
  corners?: 'half-pixel' | 'align' | 'asymmetric';
  layout?: Layout;
}

export interface Builder {
  input(shape: ArrayLike<number>, options?: InputOptions): Value;
  dwconv(input: Value, filter: TensorLike, options?: DwconvOptions): Value;
  conv(input: Value, filter: TensorLike, options?: ConvOptions): Value;
  maxpool(input: Value, options: PoolOptions): Value;
  avgpool(input: Value, options: AvgpoolOptions): Value;
  constant(tensor: TensorLike | number): Value;
  /** The same value, with a name for its port if it is returned. */
  output(value: Value, options: { name?: string }): Value;
  add(a: Operand, b: Operand, options?: ActivationOptions): Value;
  sub(a: Operand, b: Operand, options?: ActivationOptions): Value;
  mul(a: Operand, b: Operand, options?: ActivationOptions): Value;
  activate(input: Value, activation: Activation): Value;
  /** A number as the slope gives leaky ReLU. */
  prelu(input: Value, slope: Operand): Value;
  softmax(input: Value, options?: { axis?: number; beta?: number }): Value;
  /** One `[before, after]` for each dimension. */
  pad(input: Value, padding: readonly (readonly number[])[], options?: { value?: number }): Value;
  concat(values: readonly Operand[], options?: ActivationOptions & { axis?: number }): Value;
  /** One size may be -1. */
  reshape(input: Value, shape: ArrayLike<number>): Value;
  /** Over height and width. */
  mean(input: Value, options?: { keepDims?: boolean; layout?: Layout }): Value;
  dense(input: Value, filter: TensorLike, options?: DenseOptions): Value;
  convTranspose(input: Value, filter: TensorLike, options?: ConvTransposeOptions): Value;
  depthToSpace(input: Value, options: { blockSize: number; layout?: Layout }): Value;
  resize(input: Value, options: ResizeOptions): Value;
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
}

/** A plan's input or output, which lives in WebAssembly memory. */
export interface Port {
  readonly name: string;
  readonly shape: readonly number[];
  readonly dtype: DataType;
  readonly layout: Layout;
  /** Copies data in, or lends a view to a callback that fills it. */
  write(source: TensorLike | TensorData | ((view: TensorData) => unknown)): void;
  /** Writes an image of the port's size. Alpha is dropped for three channels. */
  writePixels(image: Pixels | Pixels['data'], options?: PixelOptions): void;
  /** Copies the data into a fresh array, or into the one given. */
  read(into?: TensorData): TensorData;
  /** Lends a view to a callback, and returns the callback's result. */
  read<Result>(use: (view: TensorData) => Result): Result;
}

export interface Step {
  /** Fused operators are joined, as in 'conv+add+activate'. */
  name: string;
  shape: number[];
  milliseconds: number;
}

export interface CompileOptions {
  /** `false` runs every operator by itself. */
  fuse?: boolean;
}

export interface Plan {
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
  /** Writes one argument to each input, runs, and returns a copy of each output. */
  run(...inputs: (TensorLike | TensorData)[]): Tensor[];
  /** Runs on what the input ports hold. Copies nothing and allocates nothing. */
  invoke(): void;
  /** Runs on what the input ports hold, and times each step. */
  profile(): Step[];
  dispose(): void;
  [Symbol.dispose](): void;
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
  compile(build: (builder: Builder) => Value | readonly Value[], options?: CompileOptions): Plan;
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
