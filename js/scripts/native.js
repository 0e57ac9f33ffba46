import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { run } from './commands.js';
import { ensureInstalled, fromCondaForge } from './installers.js';

/** Builds the C program that times the native library beside oneDNN and XNNPACK. */
export async function buildNativeRace() {
  const onednn = fromCondaForge(['onednn=3.13.4']);
  await ensureInstalled(onednn, () => existsSync(join(onednn.folder, 'include/dnnl.h')));
  const options = ['-DLANEWISE_BENCHMARK=ON', `-DCMAKE_PREFIX_PATH=${onednn.folder}`];
  await run(['cmake', '--preset=host', '-B', 'build/race', '--log-level=WARNING', ...options]);
  await run(['cmake', '--build', 'build/race', '--target=race', `-j${availableParallelism()}`]);
}
