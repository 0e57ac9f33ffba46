import { availableParallelism } from 'node:os';
import { run } from '../../js/scripts/commands.js';
import { inProject } from '../../js/scripts/paths.js';

export const COMPILER = 'clang-19';

/** An input that fails is saved in build/. */
export const FUZZER_OPTIONS = ['-max_len=600', '-len_control=0', '-artifact_prefix=build/'];

/** Gives the program's path. */
export async function buildFuzzer(bits) {
  const folder = inProject(`build/fuzz-${bits}`);
  const options = [`-DCMAKE_C_COMPILER=${COMPILER}`, `-DCMAKE_C_FLAGS=-m${bits}`];
  const quietly = { stdio: ['ignore', 'ignore', 2] };
  await run(['cmake', '-S', 'test/fuzz', '-B', folder, ...options], quietly);
  await run(['cmake', '--build', folder, '-j', String(availableParallelism())], quietly);
  return `${folder}/fuzz`;
}
