import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BROWSERS, findEngine } from '../../js/web/browsers.js';
import { buildSite } from '../../js/web/site.js';
import { describeInBrowser, describeWithEngine, withServer } from '../support/browser.js';
import { BUILDS } from '../support/builds.js';
import { cases } from '../conformance/cases/cases.js';
import { operators } from '../conformance/cases/operators/index.js';
import { outputIn } from '../support/processes.js';

let site;
beforeAll(async () => void (site = await buildSite('engines', 'test/packaging/engine-checks.js')));

/** `valid` are the shipped files that the engine accepts, which owes nothing to our probes. */
function expectConforming({ valid, loaded, passed }) {
  const family = process.arch.startsWith('arm') ? 'arm' : 'x86';
  const best = valid.includes(`relaxed-${family}`) ? `relaxed-${family}` : `simd-${family}`;
  expect(loaded[0]).toBe(best);
  expect(loaded.toSorted()).toEqual(valid.toSorted());
  const wanted = operators.flatMap(({ op }) => cases.filter(({ job }) => job.op === op));
  expect(passed).toEqual(wanted.map(({ name }) => name));
}

const CONFORMS = 'every build that it can run conforms, and the best comes first';

for (const browser of BROWSERS) {
  describeInBrowser(browser, `in ${browser}`, (withPage) => {
    test(CONFORMS, () =>
      withServer(site, {}, ({ url }) =>
        withPage(async (page) => {
          await page.goto(url);
          const report = await page.evaluate(async (builds) => {
            const { checkEngine } = await import('/page.js');
            const bytesOf = async (build) =>
              (await fetch(`/lanewise/lanewise-${build}.wasm`)).arrayBuffer();
            return checkEngine(builds, bytesOf, (build) => ({ build }));
          }, BUILDS);
          expectConforming(report);
        }),
      ),
    );
  });
}

describeWithEngine('jsc', 'in JavaScriptCore', () => {
  test(CONFORMS, () => {
    // This shell has neither fetch nor URL, so load is handed the bytes. It also lacks clearTimeout,
    // which fast-check names when it is imported.
    const program = `globalThis.clearTimeout = undefined;
      const { checkEngine } = await import('./page.js');
      const bytesOf = (build) => readFile('lanewise/lanewise-' + build + '.wasm', 'binary');
      const optionsOf = (build) => ({ wasm: bytesOf(build) });
      print(JSON.stringify(await checkEngine(${JSON.stringify(BUILDS)}, bytesOf, optionsOf)));`;
    writeFileSync(join(site, 'shell.js'), program);
    expectConforming(JSON.parse(outputIn(site, [findEngine('jsc'), '-m', 'shell.js'])));
  });
});
