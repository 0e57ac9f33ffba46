// Prints the names of the samples whose model still holds their file. Run with --expose-gc.
import { setImmediate } from 'node:timers/promises';
import { load } from 'lanewise';
import { compileTflite } from 'lanewise/tflite';
import { tfliteFile } from '../../../bench/peers/tflite-file.js';
import { SAMPLES } from './samples/index.js';

const lw = await load();
const compiled = SAMPLES.map(({ name, graph }) => {
  const bytes = tfliteFile(graph);
  return { name, model: compileTflite(lw, bytes), file: new WeakRef(bytes.buffer) };
});
// A weak reference holds its target until the task that made it ends.
await setImmediate();
globalThis.gc();
console.log(JSON.stringify(compiled.filter(({ file }) => file.deref()).map(({ name }) => name)));
