import { join } from 'node:path';
import { npmTool } from '../../js/scripts/commands.js';
import { inProject } from '../../js/scripts/paths.js';
import { ISOLATED } from '../../js/web/server.js';
import { describeInBrowser, firstInfoIn } from '../support/browser.js';
import { outputIn, startServing } from '../support/processes.js';
import {
  gzippedSizeOf,
  IMPORT,
  modelJob,
  modelResult,
  PAGE_LOAD_LIMIT,
  reportTo,
  usePackedTarball,
} from './apps.js';

// Inside the checkout, an app finds the project's own Next.js and React.
const packed = usePackedTarball(inProject('build'));

const headers = Object.entries(ISOLATED).map(([key, value]) => ({ key, value }));
const APP = {
  'next.config.mjs': `export default {
    outputFileTracingRoot: ${JSON.stringify(inProject())},
    headers: () => [{ source: '/:path*', headers: ${JSON.stringify(headers)} }],
    experimental: { cpus: 1 },
  };`,
  'job.js': `${modelJob(IMPORT)}
    export { job };`,
  'app/layout.js': 'export default ({ children }) => <html><body>{children}</body></html>;',
  'app/page.js': `'use client';
    import { useEffect } from 'react';
    import { job } from '../job.js';
    export default function Page() {
      useEffect(() => { ${reportTo('console.info')} }, []);
      return null;
    }`,
  'app/api/route.js': `import { job } from '../../job.js';
    export const GET = async () => Response.json(await job());`,
};

for (const bundler of ['webpack', 'turbopack']) {
  describeInBrowser('chromium', `Next.js with ${bundler}`, (withPage) => {
    let app, server;
    beforeAll(async () => {
      app = packed.makeApp(APP);
      outputIn(app, [...npmTool('next'), 'build', `--${bundler}`]);
      const start = [...npmTool('next'), 'start', '--hostname', '127.0.0.1', '--port', '0'];
      server = await startServing(app, start);
    });
    afterAll(() => server?.stop());

    test('runs a model on two threads in a route', async () => {
      expect(await (await fetch(`${server.url}/api`)).json()).toEqual(modelResult(2));
    });

    test('runs a model on two threads in a page, which fetches one module', () =>
      withPage(async (page) => {
        expect(JSON.parse(await firstInfoIn(page, server.url))).toEqual(modelResult(2));
        const urls = await page.evaluate(
          "performance.getEntriesByType('resource').map(({ name }) => name)",
        );
        const files = urls
          .map((url) => new URL(url).pathname)
          .filter((path) => path.startsWith('/_next/'))
          .map((path) => join(app, path.replace('_next', '.next')));
        expect(files.filter((file) => file.endsWith('.wasm'))).toHaveLength(1);
        // React's chunks are smaller than this, and one with the base64 copies would be larger.
        for (const file of files) expect(gzippedSizeOf([file])).toBeLessThan(PAGE_LOAD_LIMIT);
      }));
  });
}
