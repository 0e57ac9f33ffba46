import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { inProject } from '../../js/scripts/paths.js';
import { filesAt } from '../../js/scripts/stale.js';
import { BROWSERS } from '../../js/web/browsers.js';
import { ISOLATED } from '../../js/web/server.js';
import {
  ESBUILD,
  gzippedSizeOf,
  IMPORT,
  JOB_RESULT,
  modelJob,
  modelResult,
  NO_WORKER_FILE,
  PAGE_LOAD_LIMIT,
  reportTo,
  rollup,
  smallJob,
  usePackedTarball,
} from './apps.js';
import { describeReportingPages, STRICT, withServer } from '../support/browser.js';
import { outputIn, startServing } from '../support/processes.js';

const packed = usePackedTarball();

const html = (script) =>
  `<!doctype html><link rel="icon" href="data:,"><script type="module" src="${script}"></script>`;

const ASK_WORKER = `new Promise((resolve, reject) => {
  const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
  worker.onmessage = ({ data }) => resolve(JSON.parse(data));
  worker.onerror = reject;
})`;

/** The sources of an app, given its way to import. */
const onMainThread = (bringIn) => ({
  'src/index.js': smallJob(bringIn) + reportTo('console.info'),
});
const inWorker = (bringIn) => ({
  'src/worker.js': smallJob(bringIn) + reportTo('postMessage'),
  'src/index.js': `const job = () => ${ASK_WORKER}; ${reportTo('console.info')}`,
});
const modelInBoth = (bringIn) => ({
  'src/worker.js': modelJob(bringIn) + reportTo('postMessage'),
  'src/index.js': `${modelJob(bringIn)}
    job()
      .then(async (result) => [result, await ${ASK_WORKER}])
      .catch((error) => ({ error: error.message }))
      .then((results) => console.info(JSON.stringify(results)));`,
});
const PLACES = { 'the main thread': onMainThread, 'a worker': inWorker };
const bothOn = (threads, why) => [modelResult(threads, why), modelResult(threads, why)];

const viteApp = (sources) =>
  packed.makeApp({ ...sources(IMPORT), 'index.html': html('/src/index.js') });

/** By path, since both versions of Vite claim the same command. */
const vite = (name) => [process.execPath, inProject('node_modules', name, 'bin/vite.js')];

const builtByVite = (name) => (sources) => {
  const app = viteApp(sources);
  outputIn(app, [...vite(name), 'build']);
  return join(app, 'dist');
};

/** Makes an app, runs a command that fills its dist/, and gives that folder. */
function builtBy(command, script, sources) {
  const app = packed.makeApp({ ...sources(IMPORT), 'dist/index.html': html(script) });
  outputIn(app, command);
  return join(app, 'dist');
}

const WEBPACK = `require(process.argv[1])({ mode: 'production' }, (error, stats) => {
  if (error || stats.hasErrors() || stats.hasWarnings()) throw error ?? new Error(stats);
});`;

const importByPath = (names, path) =>
  IMPORT(names, `/node_modules/lanewise/dist/${path.split('/')[1] ?? 'browser'}.js`);

const plainSite = (sources) =>
  packed.makeApp({ ...sources(importByPath), 'index.html': html('/src/index.js') });

/** Each takes an app's sources, and gives the folder to serve. */
const BUILDERS = {
  'a plain module script': plainSite,
  "Vite's build": builtByVite('vite'),
  webpack: (sources) =>
    builtBy(
      [process.execPath, '-e', WEBPACK, inProject('node_modules/webpack')],
      'main.js',
      sources,
    ),
};

/** The browsers share each site. */
const sites = {};
const siteOf = (builder, sources) => (sites[builder + sources.name] ??= BUILDERS[builder](sources));

function esbuildSite(sources, ...options) {
  const entries = Object.keys(sources(IMPORT));
  return builtBy([...ESBUILD, '--outdir=dist', ...entries, ...options], 'index.js', sources);
}

/** What Angular's application builder hands to esbuild for a production build. */
const AS_ANGULAR = ['--format=esm', '--splitting', '--conditions=es2015,es2020,module,production'];

const visit = (reportAt, site, headers = STRICT) =>
  withServer(site, headers, async ({ url, requests }) => ({
    result: await reportAt(url),
    requests,
  }));

const wasmFilesIn = (site) => filesAt(site).filter((file) => file.endsWith('.wasm'));

async function expectSmallAndWorking(reportAt, site) {
  const { result, requests } = await visit(reportAt, site);
  expect(result).toEqual(JOB_RESULT);
  const fetched = requests.filter((path) => path !== '/');
  expect(fetched.filter((path) => path.endsWith('.wasm'))).toHaveLength(1);
  const size = gzippedSizeOf(fetched.map((path) => join(site, path)));
  expect(size).toBeLessThanOrEqual(PAGE_LOAD_LIMIT);
}

for (const browser of BROWSERS) {
  describeReportingPages(browser, `a page in ${browser}`, (reportAt) => {
    describe.each(Object.keys(BUILDERS))('%s', (builder) => {
      test.each(Object.keys(PLACES))('runs in %s, within 128 KiB', (place) =>
        expectSmallAndWorking(reportAt, siteOf(builder, PLACES[place])),
      );

      test.each([
        ['two threads if isolated', ISOLATED, 2, undefined],
        ['one thread if not', {}, 1, 'the page is not cross-origin isolated'],
      ])('runs a model in the page and in a worker, on %s', async (_, headers, threads, why) => {
        const site = siteOf(builder, modelInBoth);
        const { result } = await visit(reportAt, site, { ...STRICT, ...headers });
        expect(result).toEqual(bothOn(threads, why));
      });
    });

    test("Vite's dev server runs a model on two threads, in the page and in a worker", async () => {
      const app = viteApp((bringIn) => ({
        ...modelInBoth(bringIn),
        'vite.config.mjs': `export default ${JSON.stringify({ server: { headers: ISOLATED } })};`,
      }));
      const command = [...vite('vite'), '--host', '127.0.0.1', '--port', '0'];
      const { url, stop } = await startServing(app, command);
      expect(await reportAt(url).finally(stop)).toEqual(bothOn(2));
    });

    test('loads with one thread if the worker file is missing or forbidden', async () => {
      const site = plainSite((bringIn) => ({
        'src/index.js': modelJob(bringIn) + reportTo('console.info'),
      }));
      const resultWith = async (headers) =>
        (await visit(reportAt, site, { ...ISOLATED, ...headers })).result;
      expect(await resultWith({ 'Content-Security-Policy': "worker-src 'none'" })).toEqual(
        NO_WORKER_FILE,
      );
      rmSync(join(site, 'node_modules/lanewise/dist/worker.lanewise.js'));
      expect(await resultWith({})).toEqual(NO_WORKER_FILE);
    });

    test('says which file failed, and why', async () => {
      const site = plainSite(onMainThread);
      const failure = async (headers) => (await visit(reportAt, site, headers)).result.error;
      expect(await failure({ 'Content-Security-Policy': "script-src 'self'" })).toMatch(
        /Content Security|CSP/,
      );
      for (const file of wasmFilesIn(site))
        writeFileSync(file, readFileSync(file).subarray(0, 999));
      expect(await failure()).toMatch(
        /could not load http:.*-(x86|arm)\.wasm: .*(section|length|offset)/,
      );
      for (const file of wasmFilesIn(site)) rmSync(file);
      expect(await failure()).toMatch(/could not load http:.*\.wasm: the server answered 404/);
    });

    if (browser !== 'chromium') return;

    test.each([
      ['the main thread', []],
      ['the main thread', ['--format=esm']],
      ['a worker', ['--format=esm']],
    ])('esbuild runs in %s, given %j', async (place, options) => {
      const { result } = await visit(reportAt, esbuildSite(PLACES[place], ...options));
      expect(result).toEqual(JOB_RESULT);
    });

    test("esbuild runs a model on one thread, and leaves the app's worker.js alone", async () => {
      const site = esbuildSite(modelInBoth, '--format=esm');
      const { result, requests } = await visit(reportAt, site, ISOLATED);
      expect(result).toEqual([NO_WORKER_FILE, NO_WORKER_FILE]);
      expect(requests.filter((path) => path === '/worker.js')).toHaveLength(1);
    });

    test('esbuild gives a small page, and threads, if the files are copied', async () => {
      function siteWithFiles(sources) {
        const site = esbuildSite(sources, '--format=esm', '--conditions=module,lanewise-files');
        const dist = join(site, '../node_modules/lanewise/dist');
        for (const file of [...wasmFilesIn(dist), join(dist, 'worker.lanewise.js')]) {
          copyFileSync(file, join(site, basename(file)));
        }
        return site;
      }
      await expectSmallAndWorking(reportAt, siteWithFiles(onMainThread));
      const { result } = await visit(reportAt, siteWithFiles(modelInBoth), ISOLATED);
      expect(result).toEqual(bothOn(2));
    });

    test.each(Object.keys(PLACES))('Vite 7, built on Rollup, runs in %s within 128 KiB', (place) =>
      expectSmallAndWorking(reportAt, builtByVite('vite7')(PLACES[place])),
    );

    test("runs under Angular's export conditions, and fetches one build's chunk", async () => {
      const { result, requests } = await visit(reportAt, esbuildSite(onMainThread, ...AS_ANGULAR));
      expect(result).toEqual(JOB_RESULT);
      expect(requests.filter((path) => /\.wasm|base64/.test(path))).toEqual([
        expect.stringMatching(/^\/lanewise-relaxed-\w+\.base64/),
      ]);
    });

    test.each([
      ['one script', {}, ['--file=dist/index.js', '--format=iife']],
      ['a folder', { browser: true }, ['--dir=dist']],
      [
        'one module, in development',
        { exportConditions: ['development'] },
        ['--file=dist/index.js'],
      ],
    ])('Rollup makes a page that runs, as %s', async (_, resolverOptions, output) => {
      const command = rollup('src/index.js', resolverOptions, ...output);
      const { result } = await visit(reportAt, builtBy(command, 'index.js', onMainThread));
      expect(result).toEqual(JOB_RESULT);
    });

    test('gains no global and no handler', async () => {
      const source = `const state = () =>
          Reflect.ownKeys(globalThis).filter((name) => !/^on/.test(String(name)) || globalThis[name]);
        const added = [];
        EventTarget.prototype.addEventListener = (type) => added.push(type);
        const before = state();
        await (await import('/node_modules/lanewise/dist/browser.js')).load({ threads: 2 });
        added.push(...state().filter((name) => !before.includes(name)).map(String));
        console.info(JSON.stringify(added));`;
      const site = plainSite(() => ({ 'src/index.js': source }));
      expect((await visit(reportAt, site, ISOLATED)).result).toEqual([]);
    });
  });
}
