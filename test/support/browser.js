import { afterAll, beforeAll } from '@jest/globals';
import { findEngine, launchBrowser, requirementOf } from '../../js/web/browsers.js';
import { serve } from '../../js/web/server.js';
import { describeNeeding } from './skip.js';
import { firstInfoInFirefox } from './undriven-firefox.js';

export const STRICT = { 'Content-Security-Policy': "script-src 'self' 'wasm-unsafe-eval'" };

export const describeWithEngine = (engine, name, body) =>
  describeNeeding(requirementOf(engine), Boolean(findEngine(engine)), name, body);

/** A suite with one browser. `body` gets withPage(use), which lends it a new page. */
export const describeInBrowser = (engine, name, body, args = []) =>
  describeWithEngine(engine, name, () => {
    let browser;
    beforeAll(async () => void (browser = await launchBrowser(engine, args)));
    afterAll(() => browser?.close());
    body(async (use) => {
      const page = await browser.newPage();
      return use(page).finally(() => page.close());
    });
  });

export async function firstInfoIn(page, url) {
  const info = new Promise((resolve, reject) => {
    page.on('pageerror', reject);
    page.on('console', (message) => message.type() === 'info' && resolve(message.text()));
  });
  const [text] = await Promise.all([info, page.goto(url)]);
  return text;
}

/**
 * A suite of pages that run by themselves, as those whose workers start workers must in Firefox.
 * `body` gets reportAt(url), which gives the JSON that the page first hands to console.info.
 */
export function describeReportingPages(engine, name, body) {
  const reportingBy = (firstInfoAt) => body((url) => firstInfoAt(url).then(JSON.parse));
  if (engine === 'firefox') {
    describeWithEngine(engine, name, () => reportingBy(firstInfoInFirefox));
  } else {
    describeInBrowser(engine, name, (withPage) =>
      reportingBy((url) => withPage((page) => firstInfoIn(page, url))),
    );
  }
}

export async function withServer(folder, headers, use) {
  const server = await serve(folder, { headers });
  return use(server).finally(server.close);
}
