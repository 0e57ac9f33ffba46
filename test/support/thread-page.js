// Bundled, and run both as a page's script and as its worker.
import { load } from 'lanewise';
import * as checks from './thread-checks.js';

async function checkThreads() {
  await checks.checkOperators(load, { threads: 2 }, 'nhwc', 'float32');
  await checks.checkNetwork(load, { threads: 3 }, await (await fetch('model')).arrayBuffer());
  await checks.checkGrowth(load);
  return checks.outcomesOfTrouble(load);
}

const report = () => checkThreads().catch((error) => `${error.message}\n${error.stack}`);

export const PLACES = {
  'the main thread': report,
  'a worker': () =>
    new Promise((resolve, reject) => {
      const worker = new globalThis.Worker(import.meta.url, { type: 'module' });
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = reject;
    }),
};

if (!globalThis.document) report().then((result) => globalThis.postMessage(result));
