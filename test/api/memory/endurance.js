// Prints what an instance holds after each tenth of a long run: node endurance.js calls|plans COUNT
import { load } from 'lanewise';
import { elementCount, pick, randomStream, randomTensor } from '../../support/random.js';

const [kind, count] = [process.argv[2], Number(process.argv[3])];
const lw = await load();
let random;
const upTo = (most) => 1 + Math.floor(random() * most);
const { data } = randomTensor([4096], 1);
const tensor = (...shape) => ({ shape, data: data.subarray(0, elementCount(shape)) });
const image = () => tensor(1, 2 + upTo(10), 2 + upTo(10), upTo(16));

/** Through `lw` or a builder. */
const anyOperator = (target, x) =>
  pick(random, [
    () => target.dwconv(x, tensor(3, 3, x.shape[3], 1), { padding: 'same' }),
    () => target.conv(x, tensor(3, 3, x.shape[3], upTo(16)), { padding: 'same' }),
    () => target.maxpool(x, { window: upTo(3), strides: 1, padding: 'same' }),
    () => target.avgpool(x, { window: upTo(3), strides: 2, padding: 'same' }),
  ])();

// Plans overlap in time and end in any order, which is what could fragment memory.
const SLOTS = 8;
const living = [];
function replacePlan() {
  const [slot, x] = [upTo(SLOTS), image()];
  living[slot]?.dispose();
  living[slot] = lw.compile((g) => anyOperator(g, anyOperator(g, g.input(x.shape))));
  living[slot].run(x);
}

const probe = lw.compile((g) => g.input([1]));
const samples = Array.from({ length: 10 }, () => {
  // Each tenth has the same jobs, so only leaks and fragments can make one need more than the last.
  random = randomStream(1);
  for (let left = count / 10; left > 0; left--) {
    if (kind === 'plans') replacePlan();
    else anyOperator(lw, image());
  }
  globalThis.gc();
  return {
    bytesInUse: lw.bytesInUse,
    memory: probe.inputs[0].read((view) => view.buffer.byteLength),
    heap: process.memoryUsage().heapUsed,
  };
});
console.log(JSON.stringify(samples));
