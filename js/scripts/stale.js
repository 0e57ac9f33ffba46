import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { inProject } from './paths.js';

/**
 * A file, or all files under a folder, in a fixed order. None if the path does not exist.
 * @param {string} path
 * @returns {string[]}
 */
export function filesAt(path) {
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? [path] : [];
  return fs
    .readdirSync(path)
    .sort()
    .flatMap((name) => filesAt(join(path, name)));
}

/** @param {string[]} paths */
function digest(paths) {
  const hash = createHash('sha256');
  for (const file of paths.flatMap((path) => filesAt(inProject(path)))) {
    hash.update(`\0${file}\0`).update(fs.readFileSync(file));
  }
  return hash.digest('hex');
}

/**
 * Runs `action` unless its inputs and outputs are, byte for byte, what they were when it last
 * succeeded. The build scripts and the versions of their tools count as inputs to everything.
 * @param {{ stamp: string, inputs: string[], outputs: string[] }} step
 * @param {() => Promise<unknown>} action
 */
export async function whenStale({ stamp, inputs, outputs }, action) {
  const file = inProject(stamp);
  const before = digest([...inputs, 'js/scripts', 'package.json', 'package-lock.json']);
  if (fs.existsSync(file) && fs.readFileSync(file, 'utf8') === before + digest(outputs)) return;
  await action();
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.writeFileSync(file, before + digest(outputs));
}
