import { avgpool } from './avgpool.js';
import { conv } from './conv.js';
import { dwconv } from './dwconv.js';
import { pooling } from './pooling.js';

/**
 * What is tested of each operator: its named `sweeps`, a fast-check `arbitrary`, its `common`
 * windows, and toSpec(size, window, random), which makes a spec from one of them.
 */
export const operators = [dwconv, conv, pooling('maxpool'), avgpool];
