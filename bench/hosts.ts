import { fork } from 'node:child_process';
import { once } from 'node:events';
import { cpus } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { bundleProgram } from '../js/scripts/bundles.js';
import { launchBrowser, type BrowserName } from '../js/web/browsers.js';
import { ISOLATED, serve } from '../js/web/server.js';
import { addToSite, buildSite } from '../js/web/site.js';
import { callThrough, type CallAfresh, type Message, type Outcome, type Request } from './calls.ts';
import type * as PageModule from './page.ts';
import type { Report } from './platform.ts';

/** A JavaScript engine in which the benchmark runs. */
export interface Host {
  /** The processor and the engine. */
  machine: string;
  call: CallAfresh;
  /** The URL at which calls find a file or a folder. */
  locate: (path: string) => string;
  close(): Promise<void>;
}

const CPU = cpus().at(0)?.model ?? 'unknown processor';

export async function nodeHost(): Promise<Host> {
  const program = await bundleProgram('bench/process.ts');

  async function inFreshProcess(request: Request, report: Report<unknown>): Promise<Outcome> {
    const child = fork(program, { serialization: 'advanced' });
    let outcome: Outcome | undefined;
    child.on('message', (message: Message) => {
      if ('reported' in message) void report(message.reported);
      else outcome = message;
    });
    child.send(request);
    await once(child, 'close');
    return outcome ?? { failure: `the process ended with ${child.signalCode ?? child.exitCode}` };
  }

  return {
    machine: `${CPU}, Node ${process.version}`,
    call: callThrough(inFreshProcess),
    locate: (path) => pathToFileURL(path).href,
    close: () => Promise.resolve(),
  };
}

// A browser goes on working for a while after it has opened a page.
const SETTLE_MS = 500;

declare const reportToTerminal: Report<unknown>;

async function performInPage(script: string, request: Request): Promise<Outcome> {
  const { performHere } = (await import(script)) as typeof PageModule;
  return performHere(request, (result) => reportToTerminal(result));
}

export async function browserHost(name: BrowserName): Promise<Host> {
  const site = await buildSite('bench', 'bench/page.ts');
  const browser = await launchBrowser(name);
  const server = await serve(site, { headers: ISOLATED });
  let links = 0;

  async function inFreshPage(request: Request, report?: Report<unknown>): Promise<Outcome> {
    const context = await browser.createBrowserContext();
    try {
      const page = await context.newPage();
      const crash = new Promise<never>((_, reject) => page.once('error', reject));
      await page.goto(server.url);
      if (report) await page.exposeFunction('reportToTerminal', report);
      await setTimeout(SETTLE_MS);
      const script = `${server.url}page.js`;
      return await Promise.race([page.evaluate(performInPage, script, request), crash]);
    } finally {
      await context.close();
    }
  }

  return {
    machine: `${CPU}, ${await browser.version()}`,
    call: callThrough(inFreshPage),
    locate(path) {
      const link = `link-${links++}`;
      addToSite(site, link, path);
      return server.url + link;
    },
    async close() {
      server.close();
      await browser.close();
    },
  };
}
