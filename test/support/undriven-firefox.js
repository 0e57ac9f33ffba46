// In a WebDriver session, Firefox 153 never returns from a few percent of the calls to `new Worker`
// that workers make: the caller waits for the session to hear of the child, and the child is woken
// in its place. No preference turns that off, so this runs Firefox with no driver, as users do.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createProfile, launch } from '@puppeteer/browsers';
import { BROWSER_ENV, findEngine } from '../../js/web/browsers.js';

const REPORT = 'console.info: ';
const REPORT_OR_ERROR = new RegExp(`^(${REPORT}".*|JavaScript error: http.*)`);
/** Under Jest's limit, so that a silent page fails with what Firefox printed, and is closed. */
const LONGEST_WAIT = 240_000;

/** The text of the page's first console.info. An uncaught error in the page is thrown. */
export async function firstInfoInFirefox(url) {
  const path = mkdtempSync(join(tmpdir(), 'lanewise-firefox-'));
  await createProfile('firefox', {
    path,
    preferences: { 'devtools.console.stdout.content': true },
  });
  const firefox = launch({
    executablePath: findEngine('firefox'),
    args: ['--headless', '--profile', path, url],
    env: BROWSER_ENV,
  });
  try {
    const line = await firefox.waitForLineOutput(REPORT_OR_ERROR, LONGEST_WAIT);
    if (!line.startsWith(REPORT)) throw new Error(line);
    return JSON.parse(line.slice(REPORT.length));
  } catch (cause) {
    throw new Error(`${url} gave no report:\n${firefox.getRecentLogs().join('\n')}`, { cause });
  } finally {
    await firefox.close();
    rmSync(path, { recursive: true, maxRetries: 5 });
  }
}
