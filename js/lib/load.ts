import { compileShipped } from '#shipped-module';
import { supportedBuilds } from './builds.ts';
import { checkChoice, checkFields, checkInteger } from './checks.ts';
import { Engine } from './engine.ts';
import type { Exports } from './exports.ts';
import { makeInstance } from './instance.ts';
import { compileModule, loading } from './modules.ts';
import type { Lanewise, LoadOptions } from './types.ts';

/** Loads an independent instance, by default of the best build for this engine and processor. */
export async function load(options?: LoadOptions): Promise<Lanewise> {
  const fields = checkFields('the options of load', options, ['build', 'threads', 'wasm']);
  const { threads, wasm } = fields;
  if (threads !== undefined && threads !== 'auto')
    checkInteger("threads, unless 'auto',", threads, 1);
  const supported = supportedBuilds();
  const choice = checkChoice('build', fields.build, supported, ' on this engine');
  const builds = choice ? [supported[choice - 1]] : supported;
  const { module, build } = await (wasm === undefined
    ? compileShipped(builds[0])
    : compileModule(wasm, builds));
  const { exports } = await loading(`lanewise-${build}.wasm`, () =>
    WebAssembly.instantiate(module),
  );
  return makeInstance(new Engine(exports as unknown as Exports), build);
}
