import { afterAll, beforeAll } from '@jest/globals';
import { findEngine, launchBrowser, requirementOf } from '../../js/web/browsers.js';
import { serve } from '../../js/web/server.js';
import { describeNeeding } from './skip.js';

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

export async function withServer(folder, headers, use) {
  const server = await serve(folder, { headers });
  return use(server).finally(server.close);
}
