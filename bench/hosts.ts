import { execFileSync } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import type { Page } from 'puppeteer-core';
import { bundleProgram } from '../js/scripts/bundles.js';
import { launchBrowser, type BrowserName } from '../js/web/browsers.js';
import { ISOLATED, serve } from '../js/web/server.js';
import { buildSite } from '../js/web/site.js';
import type { Contender, FirstResult } from './first-result.ts';
import type * as PageModule from './page.ts';
import { NODE_PEERS } from './peers/node.ts';
import { runSuite, type Print, type Suite } from './suite.ts';

/** A JavaScript engine in which the benchmark runs. */
export interface Host {
  engine: string;
  runSuite(suite: Suite): ReturnType<typeof runSuite>;
  /** In a process or page of its own, with nothing cached. */
  firstResult(name: Contender): Promise<FirstResult>;
  close(): Promise<void>;
}

export async function nodeHost(): Promise<Host> {
  const program = await bundleProgram('bench/first-result-process.ts');
  return {
    engine: `Node ${process.version}`,
    runSuite: (suite) => runSuite(suite, NODE_PEERS, console.log),
    firstResult(name) {
      const output = execFileSync(process.execPath, [program, name], { encoding: 'utf8' });
      return Promise.resolve(JSON.parse(output) as FirstResult);
    },
    close: () => Promise.resolve(),
  };
}

// A browser goes on working for a while after it has opened a page.
const SETTLE_MS = 500;

declare const printInTerminal: Print;

export async function browserHost(name: BrowserName): Promise<Host> {
  const site = await buildSite('bench', 'bench/page.ts');
  const browser = await launchBrowser(name);
  const server = await serve(site, { headers: ISOLATED });
  const script = `${server.url}page.js`;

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
    async close() {
      server.close();
      await browser.close();
    },
  };
}
