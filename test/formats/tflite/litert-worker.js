// Runs models on LiteRT.js outside Jest's sandbox, with the benchmark's own set-up.
import { parentPort } from 'node:worker_threads';
import { litertModel } from '../../../bench/models/litert.ts';
import { NODE_PEERS } from '../../../bench/peers/node.ts';

await NODE_PEERS.litert();

async function answer({ file, runs }) {
  const model = await litertModel({ bytes: file });
  const results = [];
  const withShape = (data, index) => ({ ...model.inputs[index], data });
  for (const inputs of runs) results.push(await model.run(inputs.map(withShape)));
  model.dispose();
  return { inputs: model.inputs, outputs: model.outputs, results };
}

parentPort.on('message', async (question) => {
  parentPort.postMessage(await answer(question).catch((error) => ({ failure: String(error) })));
});
