import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { run } from './commands.js';
import { ensureInstalled, fromCondaForge } from './installers.js';

/** Gives the folder that holds oneDNN's headers and library. */
export async function installOnednn() {
  const onednn = fromCondaForge(['onednn=3.13.4']);
  await ensureInstalled(onednn, () => existsSync(join(onednn.folder, 'include/dnnl.h')));
  return onednn.folder;
}

/** Builds the C program that times the native library beside its peers, or on a Mac beside Metal. */
export async function buildNativeRace() {
  const options = ['-DLANEWISE_BENCHMARK=ON'];
  if (process.platform !== 'darwin') options.push(`-DCMAKE_PREFIX_PATH=${await installOnednn()}`);
  await run(['cmake', '--preset=host', '-B', 'build/race', '--log-level=WARNING', ...options]);
  await run(['cmake', '--build', 'build/race', '--target=race', `-j${availableParallelism()}`]);
}
