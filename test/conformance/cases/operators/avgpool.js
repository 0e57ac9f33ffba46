import fc from 'fast-check';
import { optional } from '../arbitraries.js';
import { sweep } from '../sweeps.js';
import { pooling } from './pooling.js';

const shared = pooling('avgpool', { countPadding: optional(fc.boolean()) });

const hugeWindows = [
  [1024, 1024],
  [1, 500_000],
  [500_000, 1],
].map((kernel) => ({ kernel, strides: 1 }));

// Terms that are nearly equal round the same way each time, so one running float32 sum drifts.
function* nearlyConstantImages({ kernel: [h, w] }) {
  for (const c of [1, 5]) yield { size: { h, w, c }, mean: 1000.1 };
}

// A sliding sum that subtracts the cell it leaves carries its rounding errors along the whole line.
const longLines = () => [{ size: { h: 3, w: 20_000, c: 2 } }, { size: { h: 20_000, w: 3, c: 2 } }];

export const avgpool = {
  ...shared,
  sweeps: {
    ...shared.sweeps,
    'huge windows': sweep(shared.toSpec, hugeWindows, nearlyConstantImages),
    'long lines': sweep(shared.toSpec, [{ kernel: 31, strides: 1, padding: 'same' }], longLines),
  },
};
