import { readFile } from 'node:fs/promises';
import { NODE_PEERS } from '../peers/node.ts';
import type { Platform } from './engine.ts';

export const NODE_PLATFORM: Platform = {
  read: readFile,
  loadLitert: NODE_PEERS.litert,
  peakBytes: () => process.resourceUsage().maxRSS * 1024,
};
