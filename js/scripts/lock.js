import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { say } from './commands.js';

/** @param {unknown} error */
const codeOf = (error) => /** @type {NodeJS.ErrnoException} */ (error).code;

/** @param {number} pid */
function isAnotherLiveProcess(pid) {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/**
 * The lock is a folder holding one file, named after its owner's process id. Renaming a folder
 * over it succeeds only while it is empty, and clearing a dead owner cannot remove a live one.
 * @param {string} lock
 */
function tryToTake(lock) {
  mkdirSync(lock, { recursive: true });
  for (const owner of readdirSync(lock)) {
    if (!isAnotherLiveProcess(Number(owner))) rmSync(join(lock, owner), { force: true });
  }
  const claim = mkdtempSync(`${lock}-`);
  writeFileSync(join(claim, String(process.pid)), '');
  try {
    renameSync(claim, lock);
    return true;
  } catch (error) {
    rmSync(claim, { recursive: true });
    if (codeOf(error) === 'ENOTEMPTY' || codeOf(error) === 'EEXIST') return false;
    throw error;
  }
}

/**
 * Runs `action` while no other process holds `lock`.
 * @template T
 * @param {string} lock
 * @param {() => Promise<T>} action
 */
export async function withLock(lock, action) {
  for (let tries = 0; !tryToTake(lock); tries++) {
    if (tries === 0) say(`waiting for another set-up to finish (if there is none, delete ${lock})`);
    await setTimeout(200);
  }
  try {
    return await action();
  } finally {
    rmSync(join(lock, String(process.pid)), { force: true });
  }
}
