import { loadAndCompile, Tensor, type TensorDetails, type TypedArray } from '@litertjs/core';
import type { LoadedModel, ModelFile, PortInfo } from './engine.ts';

const describe = ({ name, dtype, shape }: TensorDetails): PortInfo => ({
  name,
  dtype,
  shape: [...shape],
});

/** LiteRT.js has to be loaded first. */
export async function litertModel({
  bytes,
}: ModelFile): Promise<LoadedModel & Record<'inputs' | 'outputs', PortInfo[]>> {
  const model = await loadAndCompile(bytes, { accelerator: 'wasm', cpuOptions: { numThreads: 1 } });
  return {
    inputs: model.getInputDetails().map(describe),
    outputs: model.getOutputDetails().map(describe),
    async run(inputs) {
      const given = inputs.map(({ data, shape }) => new Tensor(data as TypedArray, [...shape]));
      const results = await model.run(given);
      const copies = results.map((tensor) => tensor.toTypedArray());
      for (const tensor of [...given, ...results]) tensor.delete();
      return copies;
    },
    dispose: () => model.delete(),
  };
}
