import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { basename } from 'node:path';
import { inProject } from './paths.js';

/** A failure whose message is all that the user needs, so it is shown without a stack. */
export class Failure extends Error {}

/** Progress goes to stderr, which leaves stdout to the program being run. @param {string} text */
export const say = (text) => void process.stderr.write(`lanewise: ${text}\n`);

/**
 * Runs a command without a shell and gives its exit code, or the signal that ended it.
 * @param {string[]} command
 * @param {import('node:child_process').SpawnOptions} [options]
 * @returns {Promise<number | string>}
 */
export async function statusOf([program, ...args], options) {
  const child = spawn(program, args, { cwd: inProject(), stdio: 'inherit', ...options });
  // Outliving the child lets callers clean up, and leaves no installer running behind us.
  const forward = (/** @type {NodeJS.Signals} */ signal) => void child.kill(signal);
  process.on('SIGINT', forward).on('SIGTERM', forward);
  try {
    const [code, signal] = await once(child, 'close');
    return code ?? signal;
  } catch (error) {
    throw new Failure(`cannot run ${program} (${String(error)})`);
  } finally {
    process.off('SIGINT', forward).off('SIGTERM', forward);
  }
}

/**
 * Runs a step of the set-up, with its output on stderr, and throws unless it succeeds.
 * @param {string[]} command
 * @param {import('node:child_process').SpawnOptions} [options]
 */
export async function run(command, options) {
  const status = await statusOf(command, { stdio: ['ignore', 2, 2], ...options });
  if (status !== 0) {
    const program = command[0] === process.execPath ? command[1] : command[0];
    throw new Failure(`${basename(program)} ended with status ${status}`);
  }
}

/**
 * What a command prints, or undefined if it is missing or fails.
 * @param {string[]} command
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function outputOf([program, ...args], options) {
  const { status, stdout } = spawnSync(program, args, { ...options, encoding: 'utf8' });
  return status === 0 ? stdout.trim() : undefined;
}

/** The command that runs a program of an npm dependency on this Node. @param {string} name */
export const npmTool = (name) => [process.execPath, inProject('node_modules/.bin', name)];

/**
 * Runs `action`, and adds advice to whatever goes wrong in it.
 * @template T
 * @param {string} advice
 * @param {() => Promise<T>} action
 */
export async function explained(advice, action) {
  try {
    return await action();
  } catch (error) {
    throw new Failure(`${/** @type {Error} */ (error).message}\n${advice}`);
  }
}
