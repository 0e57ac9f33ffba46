// Compares with onnxruntime-web.
import { compileOnnx } from 'lanewise/onnx';
import { env, InferenceSession, Tensor } from 'onnxruntime-web';
import { assertSameTensor } from './compare.js';

env.wasm.numThreads = 1;

const TOLERANCE = { relative: 1e-4, absolute: 1e-5 };

/** Gives its outputs for each set of inputs by name. */
async function peerResults(file, feeds, externalData = {}) {
  const session = await InferenceSession.create(file, {
    logSeverityLevel: 3,
    externalData: Object.entries(externalData).map(([path, data]) => ({ path, data })),
  });
  const results = [];
  for (const inputs of feeds) {
    const tensors = Object.entries(inputs).map(([name, { dtype, data, shape }]) => [
      name,
      new Tensor(dtype, data, shape),
    ]);
    results.push(await session.run(Object.fromEntries(tensors)));
  }
  await session.release();
  return results;
}

/** Runs one model of each instance on each set of inputs in turn. */
export async function assertMatchesPeer(
  instances,
  file,
  feeds,
  { tolerance = TOLERANCE, ...options } = {},
) {
  const expected = await peerResults(file, feeds, options.externalData);
  for (const lw of instances) {
    const model = compileOnnx(lw, file, options);
    try {
      feeds.forEach((inputs, run) => {
        const outputs = model.run(inputs);
        for (const [name, { type, dims, data }] of Object.entries(expected[run])) {
          const label = `${name} of run ${run} on ${lw.build}`;
          assertSameTensor(outputs[name], { dtype: type, shape: dims, data }, label, tolerance);
        }
      });
    } finally {
      model.dispose();
    }
  }
}
