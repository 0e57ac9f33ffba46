import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { explained, npmTool, run, say } from './commands.js';
import { inProject } from './paths.js';
import { whenStale } from './stale.js';

/** @type {Record<string, import('esbuild').BuildOptions>} */
const LIBRARY_BUNDLES = {
  'dist/index.js': { platform: 'node', format: 'esm' },
  'dist/browser.js': { platform: 'browser', format: 'esm' },
  'dist/index.cjs': {
    platform: 'node',
    format: 'cjs',
    define: { 'import.meta.url': 'moduleUrl' },
    banner: { js: '"use strict";const moduleUrl=require("node:url").pathToFileURL(__filename);' },
  },
};

/**
 * @param {string} entry
 * @param {string} outfile
 * @param {import('esbuild').BuildOptions} options
 */
async function bundle(entry, outfile, options) {
  // Imported late, because this file is loaded before the dependencies are installed.
  const { build } = await import('esbuild');
  const common = { absWorkingDir: inProject(), bundle: true, target: 'es2022' };
  await explained(`Could not bundle ${entry}.`, () =>
    build({ ...common, entryPoints: [entry], outfile, ...options }),
  );
}

/** Brings the JavaScript and the type declarations in dist/ up to date. */
export function buildLibrary() {
  const [types, cjsTypes] = [inProject('dist/types'), inProject('dist/types-cjs')];
  const inputs = ['js/lib', 'package.json', 'tsconfig.json', 'tsconfig.types.json'];
  const outputs = [...Object.keys(LIBRARY_BUNDLES), types, cjsTypes];
  return whenStale({ stamp: 'build/library.stamp', inputs, outputs }, async () => {
    say('bundling the library');
    for (const [outfile, options] of Object.entries(LIBRARY_BUNDLES)) {
      await bundle('js/lib/index.ts', outfile, { minify: true, ...options });
    }
    for (const folder of [types, cjsTypes]) rmSync(folder, { recursive: true, force: true });
    await run([...npmTool('tsc'), '--project', 'tsconfig.types.json']);
    // TypeScript takes a declaration's module format from the nearest package.json.
    cpSync(types, cjsTypes, { recursive: true });
    writeFileSync(`${cjsTypes}/package.json`, '{ "type": "commonjs" }\n');
  });
}

/**
 * Turns a TypeScript program into a file that Node 20 can run.
 * @param {string} entry
 * @param {string} outfile
 */
export const bundleProgram = (entry, outfile) =>
  bundle(entry, outfile, { platform: 'node', format: 'esm', packages: 'external' });
