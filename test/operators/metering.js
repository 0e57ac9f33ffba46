// Measures work with no clock. A module is rewritten to report each call, return and turn of a loop.
import { mkdirSync, readFileSync } from 'node:fs';
import { jest } from '@jest/globals';
import { load } from 'lanewise';
import { npmTool } from '../../js/scripts/commands.js';
import { inProject } from '../../js/scripts/paths.js';
import { outputIn } from '../support/processes.js';

const FEATURES = ['simd', 'threads', 'bulk-memory', 'sign-ext', 'nontrapping-float-to-int'];

function instrument() {
  const output = 'build/metered.wasm';
  mkdirSync(inProject('build'), { recursive: true });
  outputIn(inProject(), [
    ...npmTool('wasm-opt'),
    'dist/lanewise-simd-x86.wasm',
    ...FEATURES.map((feature) => `--enable-${feature}`),
    // As loops, so that copying and filling memory count too.
    '--llvm-memory-copy-fill-lowering',
    '--log-execution',
    ...['-o', output],
  ]);
  return new WebAssembly.Module(readFileSync(inProject(output)));
}

let module;

/** Gives an instance, and `workOf(job, most)`, which stops the job with an error once past `most`. */
export async function loadMetered() {
  let [work, allowance] = [0, Number.POSITIVE_INFINITY];
  function count() {
    if (++work <= allowance) return;
    const error = new Error(`the job takes more work than ${allowance}`);
    allowance = Infinity;
    throw error;
  }
  function workOf(job, most = Infinity) {
    [work, allowance] = [0, most];
    try {
      job();
      return work;
    } finally {
      allowance = Infinity;
    }
  }

  const { instantiate } = WebAssembly;
  const spy = jest
    .spyOn(WebAssembly, 'instantiate')
    .mockImplementation((given, { env, js }) =>
      instantiate(given, { env, js: { ...js, log_execution: count } }),
    );
  const lw = await load({ wasm: (module ??= instrument()) }).finally(() => spy.mockRestore());
  return { lw, workOf };
}
