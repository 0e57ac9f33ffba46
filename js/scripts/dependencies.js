import { existsSync, readFileSync } from 'node:fs';
import { explained, run, say } from './commands.js';
import { inProject } from './paths.js';

/**
 * @param {string} lockfile
 * @returns {Record<string, { version: string, optional?: boolean }>}
 */
function packagesIn(lockfile) {
  const path = inProject(lockfile);
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).packages : {};
}

/** Runs `npm ci` unless node_modules already matches the lockfile. */
export async function installDependencies() {
  // npm writes this record last, so an interrupted install has none.
  const installed = packagesIn('node_modules/.package-lock.json');
  const upToDate = Object.entries(packagesIn('package-lock.json')).every(([path, wanted]) =>
    path in installed ? installed[path].version === wanted.version : path === '' || wanted.optional,
  );
  if (upToDate) return;
  say('installing the npm dependencies');
  // An npm that is packing or installing this package passes its own settings down.
  const here = ['--prefix', inProject(), '--no-global', '--no-dry-run'];
  await explained('Check that npm can reach its registry, then try again.', () =>
    run(['npm', 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', ...here]),
  );
}
