// The fresh Node process that performs one call.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { perform, type Message, type Request } from './calls.ts';
import { NODE_PEERS } from './peers/node.ts';
import type { Platform } from './platform.ts';

const PLATFORM: Platform = {
  peers: NODE_PEERS,
  libraryFile: 'index.js',
  read: (url) => readFile(new URL(url)),
  peakBytes: () => process.resourceUsage().maxRSS * 1024,
};

const send = (message: Message): Promise<void> =>
  new Promise((resume) => process.send?.(message, () => resume()));

process.on('disconnect', () => process.exit(1));
const [request] = (await once(process, 'message')) as [Request];
await send(await perform(PLATFORM, request, (reported) => send({ reported })));
// The engines' workers would keep it alive.
process.exit();
