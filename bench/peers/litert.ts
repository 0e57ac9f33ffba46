import { loadAndCompile, loadLiteRt, Tensor } from '@litertjs/core';
import { hasFilter, label } from '../layer.ts';
import type { Floats, Problem } from '../problem.ts';
import type { Peer, Session } from './peer.ts';
import { tfliteFile } from './tflite-file.js';

// Numbers from TFLite's schema.
const CODES = { avgpool: 1, conv: 3, dwconv: 4, maxpool: 17 };
const OPTIONS_TYPES = { conv: 1, dwconv: 2, avgpool: 5, maxpool: 5 };
const PADDINGS = { same: 0, valid: 1 };
const RELU6 = 3;

function writeModel({ layer, input, filter, bias, outputShape }: Problem): Uint8Array {
  const { op, k, kh, s, d, m, padding } = layer;
  const rest = {
    conv: [RELU6, d, d],
    dwconv: [m, RELU6, d, d],
    maxpool: [k, kh],
    avgpool: [k, kh],
  };
  const constants = hasFilter(layer) ? [filter.ohwi, { data: bias, shape: [bias.length] }] : [];
  const operands = [{ shape: input.nhwc.shape }, ...constants];
  const outputs = [operands.length];
  // XNNPACK takes no pooling stride above the window's size.
  const options = [PADDINGS[padding], s, layer.h === 1 ? 1 : s, ...rest[op]];
  const inputs = [...operands.keys()];
  return tfliteFile({
    tensors: [...operands, { shape: outputShape }],
    operators: [{ code: CODES[op], optionsType: OPTIONS_TYPES[op], options, inputs, outputs }],
    inputs: [0],
    outputs,
  });
}

async function setUp(
  { layer, input }: Problem,
  file: Uint8Array,
  numThreads: number,
): Promise<Session> {
  const model = await loadAndCompile(file, { accelerator: 'wasm', cpuOptions: { numThreads } });
  if (!model.isFullyAccelerated) {
    throw new Error(`LiteRT does not run ${layer.op} ${label(layer)} on XNNPACK`);
  }
  const upload = (): Tensor => new Tensor(input.nhwc.data, input.nhwc.shape);
  let residentInput: Tensor | undefined;
  return {
    async resident() {
      const [y] = (await model.run((residentInput ??= upload()))) as [Tensor];
      y.delete();
    },
    async call() {
      const x = upload();
      const [y] = (await model.run(x)) as [Tensor];
      const data = y.toTypedArray() as Floats;
      x.delete();
      y.delete();
      return data;
    },
    dispose() {
      residentInput?.delete();
      model.delete();
    },
  };
}

/** `wasmFolder` is the location of the package's `wasm` folder. */
export async function loadLitert(wasmFolder: string, threads = 1): Promise<Peer> {
  await loadLiteRt(wasmFolder, { threads: threads > 1 });
  return {
    name: 'litert',
    layout: 'nhwc',
    threads,
    supports: (layer) => hasFilter(layer) || layer.d === 1,
    prepare(problem) {
      const file = writeModel(problem);
      return () => setUp(problem, file, threads);
    },
  };
}
