import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { npmTool } from '../js/scripts/commands.js';
import { inProject } from '../js/scripts/paths.js';
import { filesAt } from '../js/scripts/stale.js';
import { BROWSERS } from '../js/web/browsers.js';
import { IMPORT, JOB_RESULT, reportTo, usePackedTarball } from './support/apps.js';
import { describeInBrowser, withServer } from './support/browser.js';
import { outputIn, startServing } from './support/processes.js';

const PAGE_LOAD_LIMIT = 64 * 1024;
const STRICT = { 'Content-Security-Policy': "script-src 'self' 'wasm-unsafe-eval'" };

const packed = usePackedTarball();

const html = (script) =>
  `<!doctype html><link rel="icon" href="data:,"><script type="module" src="${script}"></script>`;

/** The sources of an app that runs the job on the main thread, or in a worker. */
const PLACES = {
  'the main thread': (header) => ({ 'src/index.js': header + reportTo('console.info') }),
  'a worker': (header) => ({
    'src/worker.js': header + reportTo('postMessage'),
    'src/index.js': `
      const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
      worker.onmessage = ({ data }) => console.info(data);
      worker.onerror = ({ message }) => console.info(JSON.stringify({ error: message }));`,
  }),
};

const viteApp = (sources) =>
  packed.makeApp({ ...sources(IMPORT), 'index.html': html('/src/index.js') });

/** Makes an app, runs a command that fills its dist/, and gives that folder. */
function builtBy(command, script, sources) {
  const app = packed.makeApp({ ...sources(IMPORT), 'dist/index.html': html(script) });
  outputIn(app, command);
  return join(app, 'dist');
}

const WEBPACK = `require(process.argv[1])({ mode: 'production' }, (error, stats) => {
  if (error || stats.hasErrors() || stats.hasWarnings()) throw error ?? new Error(stats);
});`;

/** Each takes an app's sources, and gives the folder to serve. */
const SITES = {
  'a plain module script': (sources) =>
    packed.makeApp({
      ...sources(IMPORT.replace('lanewise', '/node_modules/lanewise/dist/browser.js')),
      'index.html': html('/src/index.js'),
    }),
  "Vite's build"(sources) {
    const app = viteApp(sources);
    outputIn(app, [...npmTool('vite'), 'build']);
    return join(app, 'dist');
  },
  webpack: (sources) =>
    builtBy(
      [process.execPath, '-e', WEBPACK, inProject('node_modules/webpack')],
      'main.js',
      sources,
    ),
};

function esbuildSite(sources, ...options) {
  const entries = Object.keys(sources(IMPORT));
  const esbuild = [inProject('node_modules/.bin/esbuild'), '--bundle', '--outdir=dist'];
  return builtBy([...esbuild, ...entries, ...options], 'index.js', sources);
}

async function resultAt(page, url) {
  const result = new Promise((resolve, reject) => {
    page.on('pageerror', reject);
    page.on('console', (message) => message.type() === 'info' && resolve(message.text()));
  });
  const [text] = await Promise.all([result, page.goto(url)]);
  return JSON.parse(text);
}

const visit = (withPage, site, headers = STRICT) =>
  withServer(site, headers, ({ url, requests }) =>
    withPage(async (page) => ({ result: await resultAt(page, url), requests })),
  );

const wasmFilesIn = (site) => filesAt(site).filter((file) => file.endsWith('.wasm'));

async function expectSmallAndWorking(withPage, site) {
  const { result, requests } = await visit(withPage, site);
  expect(result).toEqual(JOB_RESULT);
  const fetched = requests.filter((path) => path !== '/');
  expect(fetched.filter((path) => path.endsWith('.wasm'))).toHaveLength(1);
  const sizes = fetched.map((path) => gzipSync(readFileSync(join(site, path))).length);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(PAGE_LOAD_LIMIT);
}

const testSmallSite = (withPage, name) =>
  test.each(Object.keys(PLACES))(`${name} runs in %s, within 64 KiB`, (place) =>
    expectSmallAndWorking(withPage, SITES[name](PLACES[place])),
  );

const [PLAIN, ...BUNDLED] = Object.keys(SITES);
const plainSite = () => SITES[PLAIN](PLACES['the main thread']);

for (const browser of BROWSERS) {
  describeInBrowser(browser, `a page in ${browser}`, (withPage) => {
    testSmallSite(withPage, PLAIN);

    test('says which file failed, and why', async () => {
      const site = plainSite();
      const failure = async (headers) => (await visit(withPage, site, headers)).result.error;
      expect(await failure({ 'Content-Security-Policy': "script-src 'self'" })).toMatch(
        /Content Security|CSP/,
      );
      for (const file of wasmFilesIn(site))
        writeFileSync(file, readFileSync(file).subarray(0, 999));
      expect(await failure()).toMatch(/could not load http:.*-(x86|arm)\.wasm: .*(section|length)/);
      for (const file of wasmFilesIn(site)) rmSync(file);
      expect(await failure()).toMatch(/could not load http:.*\.wasm: the server answered 404/);
    });

    if (browser !== 'chromium') return;

    for (const name of BUNDLED) testSmallSite(withPage, name);

    test.each(Object.keys(PLACES))("Vite's dev server runs in %s", async (place) => {
      const command = [...npmTool('vite'), '--host', '127.0.0.1', '--port', '0'];
      const { url, stop } = await startServing(viteApp(PLACES[place]), command);
      expect(await withPage((page) => resultAt(page, url)).finally(stop)).toEqual(JOB_RESULT);
    });

    test.each([
      ['the main thread', []],
      ['the main thread', ['--format=esm']],
      ['a worker', ['--format=esm']],
    ])('esbuild runs in %s, given %j', async (place, options) => {
      const { result } = await visit(withPage, esbuildSite(PLACES[place], ...options));
      expect(result).toEqual(JOB_RESULT);
    });

    test('esbuild leaves the embedded copies out when asked to', async () => {
      const options = ['--format=esm', '--conditions=module,production'];
      const site = esbuildSite(PLACES['the main thread'], ...options);
      for (const file of wasmFilesIn(join(site, '../node_modules'))) {
        copyFileSync(file, join(site, basename(file)));
      }
      await expectSmallAndWorking(withPage, site);
    });

    test('gains no global and no handler', async () => {
      const source = `const state = () =>
          Reflect.ownKeys(globalThis).filter((name) => !/^on/.test(String(name)) || globalThis[name]);
        const added = [];
        EventTarget.prototype.addEventListener = (type) => added.push(type);
        const before = state();
        await (await import('/node_modules/lanewise/dist/browser.js')).load();
        added.push(...state().filter((name) => !before.includes(name)).map(String));
        console.info(JSON.stringify(added));`;
      const site = SITES[PLAIN](() => ({ 'src/index.js': source }));
      expect((await visit(withPage, site)).result).toEqual([]);
    });
  });
}
