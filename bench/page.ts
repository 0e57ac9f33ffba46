// What the benchmark calls inside a browser. Each function imports only what it needs.
import type { Contender } from './first-result.ts';
import type { Platform } from './models/engine.ts';
import type { EngineName } from './models/first-result.ts';
import type { ModelSuite } from './models/speed.ts';
import { BROWSER_PEERS } from './peers/browser.ts';
import type { Print, Suite } from './suite.ts';
import type { ThreadSuite } from './threads/suite.ts';

export const runSuite = async (suite: Suite, print: Print) =>
  (await import('./suite.ts')).runSuite(suite, BROWSER_PEERS, print);

export const runThreadSuite = async (suite: ThreadSuite, print: Print) =>
  (await import('./threads/suite.ts')).runThreadSuite(suite, BROWSER_PEERS, print);

export const firstResult = async (name: Contender) =>
  (await import('./first-result.ts')).firstResult(name, BROWSER_PEERS);

const PLATFORM: Platform = {
  read: async (url) => new Uint8Array(await (await fetch(url)).arrayBuffer()),
  loadLitert: BROWSER_PEERS.litert,
};

export const raceModels = async (suite: ModelSuite, print: Print) =>
  (await import('./models/speed.ts')).raceModels(suite, PLATFORM, print);

export const modelStart = async (name: EngineName, url: string) =>
  (await import('./models/first-result.ts')).modelStart(name, url, PLATFORM);
