// What the benchmark calls inside a browser. Each function imports only what it needs.
import type { Contender } from './first-result.ts';
import { BROWSER_PEERS } from './peers/browser.ts';
import type { Print, Suite } from './suite.ts';

export const runSuite = async (suite: Suite, print: Print) =>
  (await import('./suite.ts')).runSuite(suite, BROWSER_PEERS, print);

export const firstResult = async (name: Contender) =>
  (await import('./first-result.ts')).firstResult(name, BROWSER_PEERS);
