import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

// Without the settings that npm and Jest hand down, a command runs as it does for a user.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_)|JEST_|NODE_ENV$)/.test(name)),
);
env.NO_COLOR = '1';
env.NEXT_TELEMETRY_DISABLED = '1';

/** What a command prints to stdout. It throws, with all the output, if the command fails. */
export function outputIn(cwd, [program, ...args]) {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, encoding: 'utf8' });
  if (status !== 0) throw new Error(`${[program, ...args].join(' ')} failed:\n${stdout}${stderr}`);
  return stdout;
}

/** Starts a command that serves pages, and gives the first URL that it prints. */
export async function startServing(cwd, [program, ...args]) {
  const child = spawn(program, args, { cwd, env, stdio: ['ignore', 'pipe', 'inherit'] });
  const closed = once(child, 'close');
  async function stop() {
    child.kill();
    await closed;
  }
  for await (const line of createInterface(child.stdout)) {
    const url = line.match(/http:\S+/)?.[0];
    if (!url) continue;
    child.stdout.resume();
    return { url, stop };
  }
  throw new Error(`${[program, ...args].join(' ')} ended without serving anything`);
}
