// Bundled, and run both as a page's script and as its worker.
import { load } from 'lanewise';
import * as checks from './checks.js';

async function checkThreads() {
  await checks.checkOperators(load, { threads: 2 }, 'nhwc', 'float32');
  await checks.checkNetwork(load, { threads: 3 }, await (await fetch('model')).arrayBuffer());
  await checks.checkGrowth(load);
  return checks.outcomesOfTrouble(load);
}

const checkHere = () => checkThreads().catch((error) => `${error.message}\n${error.stack}`);

const checkInWorker = () =>
  new Promise((resolve) => {
    const worker = new globalThis.Worker(import.meta.url, { type: 'module' });
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => resolve(`the worker failed: ${message}`);
  });

if (globalThis.document) {
  const check = globalThis.location.search === '?in-worker' ? checkInWorker : checkHere;
  check().then((result) => console.info(JSON.stringify(result)));
} else {
  checkHere().then((result) => globalThis.postMessage(result));
}
