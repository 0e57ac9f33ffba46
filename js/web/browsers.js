import { accessSync, constants } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import puppeteer from 'puppeteer-core';

/** The names under which each engine's program is looked for on PATH. */
const PROGRAMS = {
  chromium: ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'],
  firefox: ['firefox', 'firefox-esr'],
  jsc: ['jsc'],
};

/** @typedef {keyof typeof PROGRAMS} EngineName */
/** @typedef {Exclude<EngineName, 'jsc'>} BrowserName */

/** @type {BrowserName[]} */
export const BROWSERS = ['chromium', 'firefox'];

/** Without this, Firefox asks Mozilla's servers for settings, whatever its profile says. */
export const BROWSER_ENV = { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: '1' };

/** @param {EngineName} name */
const settingOf = (name) => `LANEWISE_${name.toUpperCase()}`;

/** What has to be there for `findEngine` to succeed. @param {EngineName} name */
export const requirementOf = (name) => `${name} on PATH, or its path in ${settingOf(name)}`;

/** @param {string} path */
function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The program that the engine's setting names, or else the first on PATH. @param {EngineName} name */
export function findEngine(name) {
  const setting = process.env[settingOf(name)];
  const folders = (process.env.PATH ?? '').split(delimiter);
  const onPath = PROGRAMS[name].flatMap((file) => folders.map((folder) => resolve(folder, file)));
  return (setting ? [resolve(setting)] : onPath).find(isExecutable);
}

/**
 * Starts a headless browser with a new profile and the engine's default flags.
 * @param {BrowserName} name
 * @param {string[]} [extraArgs]
 */
export async function launchBrowser(name, extraArgs = []) {
  const executablePath = findEngine(name);
  if (!executablePath) throw new Error(`this needs ${requirementOf(name)}`);
  // Chromium refuses to start as root with its sandbox on.
  const sandbox = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  const chromiumArgs = [
    '--disable-gpu',
    '--disable-quic',
    '--disable-component-update',
    ...sandbox,
  ];
  return puppeteer.launch({
    browser: name === 'chromium' ? 'chrome' : name,
    executablePath,
    env: BROWSER_ENV,
    args: [...(name === 'chromium' ? chromiumArgs : []), ...extraArgs],
    // Firefox is slow to start while other suites keep the cores busy.
    timeout: 120_000,
    // A whole benchmark is one call into the page.
    protocolTimeout: 0,
    // Reporting each request to us would slow it down.
    networkEnabled: false,
  });
}
