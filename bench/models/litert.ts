import { loadAndCompile, Tensor, type TensorDetails } from '@litertjs/core';
import type { Floats } from '../problem.ts';
import type { LoadedModel, PortInfo } from './engine.ts';

const describe = ({ name, shape }: TensorDetails): PortInfo => ({ name, shape: [...shape] });

/** LiteRT.js has to be loaded first. */
export async function litertModel(file: Uint8Array): Promise<LoadedModel> {
  const model = await loadAndCompile(file, { accelerator: 'wasm', cpuOptions: { numThreads: 1 } });
  const inputs = model.getInputDetails().map(describe);
  return {
    inputs,
    outputs: model.getOutputDetails().map(describe),
    async run(arrays) {
      const given = arrays.map((data, index) => new Tensor(data, [...inputs[index].shape]));
      const results = await model.run(given);
      const copies = results.map((tensor) => tensor.toTypedArray() as Floats);
      for (const tensor of [...given, ...results]) tensor.delete();
      return copies;
    },
    dispose: () => model.delete(),
  };
}
