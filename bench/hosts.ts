import { execFileSync } from 'node:child_process';
import { basename } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { bundleProgram } from '../js/scripts/bundles.js';
import { launchBrowser, type BrowserName } from '../js/web/browsers.js';
import { ISOLATED, serve } from '../js/web/server.js';
import { buildSite } from '../js/web/site.js';
import type { Contender, FirstResult } from './first-result.ts';
import type { EngineName, ModelStart } from './models/first-result.ts';
import { NODE_PLATFORM } from './models/node.ts';
import { raceModels, type ModelSuite } from './models/speed.ts';
import type * as PageModule from './page.ts';
import { NODE_PEERS } from './peers/node.ts';
import { runSuite, type Print, type Suite } from './suite.ts';
import { runThreadSuite, type ThreadSuite } from './threads/suite.ts';

/** A JavaScript engine in which the benchmark runs. */
export interface Host {
  engine: string;
  runSuite(suite: Suite): ReturnType<typeof runSuite>;
  runThreadSuite(suite: ThreadSuite): ReturnType<typeof runThreadSuite>;
  /** In a process or page of its own, with nothing cached. */
  firstResult(name: Contender): Promise<FirstResult>;
  raceModels(suite: ModelSuite): ReturnType<typeof raceModels>;
  /** Also in a process or page of its own. */
  modelStart(name: EngineName, path: string): Promise<ModelStart>;
  close(): Promise<void>;
}

export function inFreshProcess<Result>(...command: string[]): Promise<Result> {
  const output = execFileSync(process.execPath, command, { encoding: 'utf8' });
  return Promise.resolve(JSON.parse(output) as Result);
}

export async function nodeHost(): Promise<Host> {
  const layerProgram = await bundleProgram('bench/first-result-process.ts');
  const modelProgram = await bundleProgram('bench/models/first-result-process.ts');
  return {
    engine: `Node ${process.version}`,
    runSuite: (suite) => runSuite(suite, NODE_PEERS, console.log),
    runThreadSuite: (suite) => runThreadSuite(suite, NODE_PEERS, console.log),
    firstResult: (name) => inFreshProcess(layerProgram, name),
    raceModels: (suite) => raceModels(suite, NODE_PLATFORM, console.log),
    modelStart: (name, path) => inFreshProcess(modelProgram, name, path),
    close: () => Promise.resolve(),
  };
}

// A browser goes on working for a while after it has opened a page.
const SETTLE_MS = 500;

type Calls = typeof PageModule;

declare const printInTerminal: Print;

export async function browserHost(name: BrowserName, models: string[]): Promise<Host> {
  const site = await buildSite('bench', 'bench/page.ts', {
    'index.html': 'js/web/blank.html',
    ...Object.fromEntries(models.map((path) => [basename(path), path])),
  });
  const browser = await launchBrowser(name);
  const server = await serve(site, { headers: ISOLATED });
  const script = `${server.url}page.js`;
  const urlOf = (path: string): string => encodeURIComponent(basename(path));

  /** Calls a function of page.ts in a page of its own. Those that print take `print` last. */
  async function inFreshPage<Name extends keyof Calls>(
    name: Name,
    ...given: unknown[]
  ): Promise<Awaited<ReturnType<Calls[Name]>>> {
    const context = await browser.createBrowserContext();
    const page = await context.newPage();
    await page.goto(server.url);
    await page.exposeFunction('printInTerminal', console.log);
    await setTimeout(SETTLE_MS);
    const call = async (url: string, key: string, values: unknown[]) => {
      const calls = (await import(url)) as Record<string, (...all: unknown[]) => unknown>;
      return calls[key](...values, printInTerminal);
    };
    const result = await page.evaluate(call, script, name, given);
    await context.close();
    return result as Awaited<ReturnType<Calls[Name]>>;
  }

  return {
    engine: await browser.version(),
    runSuite: (suite) => inFreshPage('runSuite', suite),
    runThreadSuite: (suite) => inFreshPage('runThreadSuite', suite),
    firstResult: (contender) => inFreshPage('firstResult', contender),
    raceModels: (suite) => inFreshPage('raceModels', { ...suite, paths: suite.paths.map(urlOf) }),
    modelStart: (engine, path) => inFreshPage('modelStart', engine, urlOf(path)),
    async close() {
      server.close();
      await browser.close();
    },
  };
}
