import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('../..', import.meta.url));

/** @param {string[]} parts */
export const inProject = (...parts) => resolve(root, ...parts);

/** @returns {string} */
export const packageVersion = () =>
  JSON.parse(readFileSync(inProject('package.json'), 'utf8')).version;

/** Where installed tools live. Every checkout of one user shares it. */
export const cacheDir = resolve(
  process.env.LANEWISE_CACHE ||
    join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'lanewise'),
);
