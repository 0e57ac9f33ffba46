// What a fresh page or worker imports to perform one call.
import { perform, type Request } from './calls.ts';
import { BROWSER_PEERS } from './peers/browser.ts';
import type { Platform, Report } from './platform.ts';

const PLATFORM: Platform = {
  peers: BROWSER_PEERS,
  libraryFile: 'browser.js',
  read: async (url) => new Uint8Array(await (await fetch(url)).arrayBuffer()),
};

export const performHere = (request: Request, report: Report<unknown>) =>
  perform(PLATFORM, request, report);
