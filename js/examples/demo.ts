// `npm run demo`: serves the page in page/.
import { parseArgs } from 'node:util';
import { ISOLATED, serve } from '../web/server.js';
import { buildSite } from '../web/site.js';
import { SEGMENTATION_MODEL } from './segmentation-model.ts';

const USAGE = 'Usage: npm run demo -- [--port 8080, or 0 for any free one] [--host 127.0.0.1]';

try {
  const { values } = parseArgs({
    options: { port: { type: 'string', default: '8080' }, host: { type: 'string' } },
  });
  const files = {
    'index.html': 'js/examples/page/index.html',
    'style.css': 'js/examples/page/style.css',
    'portrait.jpg': 'js/examples/portrait.jpg',
    'segmenter.tflite': SEGMENTATION_MODEL,
    'race-worker.js': 'js/examples/page/race-worker.js',
  };
  const site = await buildSite('demo', 'js/examples/page/main.ts', files, {
    bench: 'bench/page.ts',
  });
  const address = { host: values.host, port: Number(values.port) };
  const { url } = await serve(site, { headers: ISOLATED, ...address });
  console.log(`The demo is at ${url} (Ctrl+C stops it)`);
} catch (error) {
  console.error(`${(error as Error).message}\n${USAGE}`);
  process.exitCode = 1;
}
