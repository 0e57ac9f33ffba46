import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { explained, npmTool, run, say } from './commands.js';
import { inProject, packageVersion } from './paths.js';
import { whenStale } from './stale.js';

/** @type {import('esbuild').BuildOptions} */
const TFLITE_READER = {
  entryPoints: ['js/lib/formats/tflite/index.ts'],
  // The ES modules of flatbuffers, from which its writer can be left out.
  mainFields: ['module'],
  banner: {
    js: '/*! Includes part of FlatBuffers, by Google Inc., under the Apache License 2.0 */',
  },
};

/** @type {import('esbuild').BuildOptions} */
const ONNX_READER = {
  entryPoints: ['js/lib/formats/onnx/index.ts'],
  banner: { js: '/*! Includes part of pbf, copyright Mapbox, under the BSD 3-Clause License */' },
};

/**
 * The loader's bundles differ in where they find a module: see `imports` in
 * js/lib/loading/package.json. `exports` in package.json says which bundler gets which.
 * @type {Record<string, import('esbuild').BuildOptions>}
 */
const LIBRARY_BUNDLES = {
  'dist/index.js': { platform: 'node', format: 'esm' },
  'dist/browser.js': { platform: 'browser', format: 'esm', conditions: ['files'] },
  'dist/portable.js': { platform: 'browser', format: 'esm' },
  'dist/inline.js': { platform: 'browser', format: 'esm', conditions: ['inline'] },
  'dist/inline.node.js': { platform: 'node', format: 'esm', conditions: ['inline'] },
  'dist/worker.lanewise.js': {
    entryPoints: ['js/lib/loading/worker.ts'],
    platform: 'browser',
    format: 'esm',
  },
  'dist/index.cjs': {
    platform: 'node',
    format: 'cjs',
    define: { 'import.meta.url': 'moduleUrl' },
    banner: { js: '"use strict";const moduleUrl=require("node:url").pathToFileURL(__filename);' },
  },
  'dist/onnx.js': { ...ONNX_READER, platform: 'neutral', format: 'esm' },
  'dist/onnx.cjs': { ...ONNX_READER, platform: 'node', format: 'cjs' },
  'dist/tflite.js': { ...TFLITE_READER, platform: 'neutral', format: 'esm' },
  'dist/tflite.cjs': { ...TFLITE_READER, platform: 'node', format: 'cjs' },
};

/**
 * @param {string} entry
 * @param {import('esbuild').BuildOptions} options
 */
export async function bundle(entry, options) {
  // Imported late, because this file is loaded before the dependencies are installed.
  const { build } = await import('esbuild');
  const common = { absWorkingDir: inProject(), bundle: true, target: 'es2022' };
  return explained(`Could not bundle ${entry}.`, () =>
    build({ ...common, entryPoints: [entry], ...options }),
  );
}

/** The text that js/lib/loading/spawn.node.ts starts its workers from. */
async function nodeWorkerSource() {
  const options = { platform: /** @type {const} */ ('node'), minify: true, write: false };
  const { outputFiles } = await bundle('js/lib/loading/worker.node.ts', options);
  return outputFiles?.[0].text;
}

const DOWNLOADS = ['dist/browser.js', 'dist/onnx.js', 'dist/tflite.js'];

/**
 * Terser takes another 5% off what a page downloads.
 * @param {string} file
 */
async function minifyFurther(file) {
  const { minify } = await import('terser');
  const { code } = await minify(readFileSync(file, 'utf8'), {
    module: true,
    compress: { passes: 2 },
  });
  writeFileSync(file, String(code));
}

/** Brings the JavaScript and the type declarations in dist/ up to date. */
export function buildLibrary() {
  const [types, cjsTypes] = [inProject('dist/types'), inProject('dist/types-cjs')];
  const inputs = ['js/lib', 'tsconfig.json', 'tsconfig.types.json'];
  const outputs = [...Object.keys(LIBRARY_BUNDLES), types, cjsTypes];
  return whenStale({ stamp: 'build/library.stamp', inputs, outputs }, async () => {
    say('bundling the library');
    const constants = {
      VERSION: JSON.stringify(packageVersion()),
      WORKER_SOURCE: JSON.stringify(await nodeWorkerSource()),
    };
    const common = { minify: true, external: ['*.base64.js'] };
    for (const [outfile, options] of Object.entries(LIBRARY_BUNDLES)) {
      const define = { ...constants, ...options.define };
      await bundle('js/lib/index.ts', { outfile, ...common, ...options, define });
    }
    for (const file of DOWNLOADS) await minifyFurther(inProject(file));
    for (const folder of [types, cjsTypes]) rmSync(folder, { recursive: true, force: true });
    await run([...npmTool('tsc'), '--project', 'tsconfig.types.json']);
    // TypeScript takes a declaration's module format from the nearest package.json.
    cpSync(types, cjsTypes, { recursive: true });
    writeFileSync(`${cjsTypes}/package.json`, '{ "type": "commonjs" }\n');
  });
}

/**
 * Turns a TypeScript program into files that Node 20 can run, and gives the path of the first.
 * They lie two folders below the root, as js/scripts does, so paths.js holds for them too.
 * @param {string} entry
 */
export async function bundleProgram(entry) {
  const outdir = inProject('build', basename(dirname(entry)));
  // Without splitting, a package behind an import() would be loaded at the start.
  const layout = { outdir, splitting: true, packages: /** @type {const} */ ('external') };
  await bundle(entry, { platform: 'node', format: 'esm', ...layout });
  return join(outdir, `${basename(entry, '.ts')}.js`);
}
