// Prints the samples whose file is still held by their model. It needs node --expose-gc.
import { setImmediate } from 'node:timers/promises';
import { load } from 'lanewise';
import { compileOnnx } from 'lanewise/onnx';
import { noise, onnxFile } from './files.js';
import { SAMPLES } from './samples.js';

const lw = await load();

/** With open sizes, a model has to keep all that it needs to plan again. */
function compileOpen({ name, inputs, weights, ...rest }) {
  const open = Object.entries(inputs).map(([input, { dtype }]) => [input, { dtype }]);
  const file = onnxFile({
    ...rest,
    inputs: Object.fromEntries(open),
    weights: { ...weights, unused: noise([3]) },
  });
  return { name, model: compileOnnx(lw, file), buffer: new WeakRef(file.buffer) };
}

const compiled = SAMPLES.map(compileOpen);
await setImmediate();
globalThis.gc();
console.log(
  JSON.stringify(compiled.filter(({ buffer }) => buffer.deref()).map(({ name }) => name)),
);
