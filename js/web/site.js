import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { bundle } from '../scripts/bundles.js';
import { inProject } from '../scripts/paths.js';

/** What every site links to. bench/peers/browser.ts looks for the peers' files here. */
const LINKS = {
  lanewise: 'dist',
  tfjs: 'node_modules/@tensorflow/tfjs-backend-wasm/dist',
  litert: 'node_modules/@litertjs/core/wasm',
  ort: 'node_modules/onnxruntime-web/dist',
};

/**
 * Leaves lanewise out of the bundle, so that pages run the very file that is shipped.
 * @type {import('esbuild').Plugin}
 */
const shippedLibrary = {
  name: 'shipped-library',
  setup(build) {
    const shipped = (/** @type {string} */ file) => ({
      path: `./lanewise/${file}`,
      external: true,
    });
    build.onResolve({ filter: /^lanewise$/ }, () => shipped('browser.js'));
    build.onResolve({ filter: /^lanewise\/\w+$/ }, ({ path }) => shipped(`${basename(path)}.js`));
  },
};

/**
 * Makes a file or a folder part of a site.
 * @param {string} site
 * @param {string} name
 * @param {string} target
 */
export const addToSite = (site, name, target) => symlinkSync(inProject(target), join(site, name));

/**
 * Makes a folder to serve, with `entry` bundled as page.js, and gives its path.
 * @param {string} name
 * @param {string} entry
 * @param {Record<string, string>} [files] More files of the project, by their name in the site.
 * @param {Record<string, string>} [scripts] More entries, by their name without `.js`.
 */
export async function buildSite(
  name,
  entry,
  files = { 'index.html': 'js/web/blank.html' },
  scripts = {},
) {
  const site = inProject('build/sites', name);
  rmSync(site, { recursive: true, force: true });
  mkdirSync(site, { recursive: true });
  for (const [link, target] of Object.entries({ ...LINKS, ...files })) {
    addToSite(site, link, target);
  }
  await bundle(entry, {
    outdir: site,
    entryPoints: { page: entry, ...scripts },
    format: 'esm',
    splitting: true,
    minify: true,
    plugins: [shippedLibrary],
    // ONNX Runtime's build for the processor alone, which is its smallest and quickest there.
    alias: { 'onnxruntime-web': 'onnxruntime-web/wasm' },
    conditions: ['module', 'onnxruntime-web-use-extern-wasm'],
    // Binaryen imports these only when it finds itself in Node.
    external: ['node:*'],
  });
  return site;
}
