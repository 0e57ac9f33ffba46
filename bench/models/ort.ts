import { InferenceSession, Tensor } from 'onnxruntime-web';
import type { Input, LoadedModel, ModelFile, Values } from './engine.ts';

const tensorOf = ({ dtype, data, shape }: Input): Tensor =>
  new Tensor(dtype as Tensor.Type, data as Tensor.DataType, shape);

/** With ONNX Runtime's default optimisations. It has to be loaded first. */
export async function ortModel({ bytes, externalData = {} }: ModelFile): Promise<LoadedModel> {
  const session = await InferenceSession.create(bytes, {
    externalData: Object.entries(externalData).map(([path, data]) => ({ path, data })),
    // Its warnings about a file would break up the table.
    logSeverityLevel: 3,
  });
  const { inputNames, outputNames } = session;
  return {
    async run(inputs) {
      const named = inputs.map((input, index) => [inputNames[index], tensorOf(input)] as const);
      const results = await session.run(Object.fromEntries(named));
      return outputNames.map((name) => results[name].data as Values);
    },
    dispose: () => session.release(),
  };
}
