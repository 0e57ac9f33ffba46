import { execFileSync } from 'node:child_process';
import { basename } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Page } from 'puppeteer-core';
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

/** A JavaScript engine in which the benchmark runs. */
export interface Host {
  engine: string;
  runSuite(suite: Suite): ReturnType<typeof runSuite>;
  /** In a process or page of its own, with nothing cached. */
  firstResult(name: Contender): Promise<FirstResult>;
  raceModels(suite: ModelSuite): ReturnType<typeof raceModels>;
  /** Also in a process or page of its own. */
  modelStart(name: EngineName, path: string): Promise<ModelStart>;
  close(): Promise<void>;
}

function inFreshProcess<Result>(...command: string[]): Promise<Result> {
  const output = execFileSync(process.execPath, command, { encoding: 'utf8' });
  return Promise.resolve(JSON.parse(output) as Result);
}

export async function nodeHost(): Promise<Host> {
  const layerProgram = await bundleProgram('bench/first-result-process.ts');
  const modelProgram = await bundleProgram('bench/models/first-result-process.ts');
  return {
    engine: `Node ${process.version}`,
    runSuite: (suite) => runSuite(suite, NODE_PEERS, console.log),
    firstResult: (name) => inFreshProcess(layerProgram, name),
    raceModels: (suite) => raceModels(suite, NODE_PLATFORM, console.log),
    modelStart: (name, path) => inFreshProcess(modelProgram, name, path),
    close: () => Promise.resolve(),
  };
}

// A browser goes on working for a while after it has opened a page.
const SETTLE_MS = 500;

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

  async function inFreshPage<Result>(use: (page: Page) => Promise<Result>): Promise<Result> {
    const context = await browser.createBrowserContext();
    const page = await context.newPage();
    await page.goto(server.url);
    await setTimeout(SETTLE_MS);
    const result = await use(page);
    await context.close();
    return result;
  }

  return {
    engine: await browser.version(),
    runSuite: (suite) =>
      inFreshPage(async (page) => {
        await page.exposeFunction('printInTerminal', console.log);
        const run = async (url: string, given: Suite) =>
          ((await import(url)) as typeof PageModule).runSuite(given, printInTerminal);
        return page.evaluate(run, script, suite);
      }),
    firstResult: (contender) =>
      inFreshPage((page) => {
        const run = async (url: string, given: Contender) =>
          ((await import(url)) as typeof PageModule).firstResult(given);
        return page.evaluate(run, script, contender);
      }),
    raceModels: (suite) =>
      inFreshPage(async (page) => {
        await page.exposeFunction('printInTerminal', console.log);
        const run = async (url: string, given: ModelSuite) =>
          ((await import(url)) as typeof PageModule).raceModels(given, printInTerminal);
        return page.evaluate(run, script, { ...suite, paths: suite.paths.map(urlOf) });
      }),
    modelStart: (engine, path) =>
      inFreshPage((page) => {
        const run = async (url: string, ...given: [EngineName, string]) =>
          ((await import(url)) as typeof PageModule).modelStart(...given);
        return page.evaluate(run, script, engine, urlOf(path));
      }),
    async close() {
      server.close();
      await browser.close();
    },
  };
}
