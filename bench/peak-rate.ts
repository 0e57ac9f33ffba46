import binaryen from 'binaryen';
import { load } from 'lanewise';
import type { Platform } from './platform.ts';
import type { Settings } from './suite.ts';
import { race } from './timing.ts';

/** Enough independent sums to hide the latency, and few enough to stay in x86's registers. */
const SUMS = 12;
const LANES = 4;
const STEPS = 10_000;

function assemble(multiplyAdd: (sum: string) => string): Uint8Array<ArrayBuffer> {
  const forEachSum = (text: (name: string, index: number) => string): string =>
    Array.from({ length: SUMS }, (_, index) => text(`$sum${index}`, index)).join('\n');
  const module = binaryen.parseText(`(module
    (memory 1)
    (func (export "spin") (param $steps i32) (param $factor f32)
      (local $a v128) (local $b v128) ${forEachSum((sum) => `(local ${sum} v128)`)}
      (local.set $a (f32x4.splat (local.get $factor)))
      (local.set $b (f32x4.sqrt (local.get $a)))
      ${forEachSum((sum, i) => `(local.set ${sum} (v128.load (i32.const ${16 * i})))`)}
      (loop $next
        ${forEachSum((sum) => `(local.set ${sum} ${multiplyAdd(`(local.get ${sum})`)})`)}
        (br_if $next (local.tee $steps (i32.sub (local.get $steps) (i32.const 1)))))
      ${forEachSum((sum, i) => `(v128.store (i32.const ${16 * i}) (local.get ${sum}))`)}))`);
  const bytes = module.emitBinary().slice();
  module.dispose();
  return bytes;
}

/** The multiply-add rate of a loop that touches no memory: the ceiling for any direct kernel. */
async function peakRate(): Promise<{ gmacs: number; relaxedSimd: boolean }> {
  const fused = assemble((sum) => `(f32x4.relaxed_madd (local.get $a) (local.get $b) ${sum})`);
  // The sum is a factor here, or the engine would lift the product out of the loop.
  const plain = assemble((sum) => `(f32x4.add (f32x4.mul ${sum} (local.get $a)) (local.get $b))`);
  const relaxedSimd = WebAssembly.validate(fused);
  const { instance } = await WebAssembly.instantiate(relaxedSimd ? fused : plain);
  const spin = instance.exports.spin as (steps: number, factor: number) => void;
  const job = (): void => {
    spin(STEPS, 0.5);
  };
  const time = await race([job], 0.2);
  return { gmacs: (STEPS * SUMS * LANES) / time(job) / 1000, relaxedSimd };
}

/** The build that loads here, and its ceiling. */
export async function describeBuild(_: Platform, { build }: Pick<Settings, 'build'>) {
  return { build: (await load({ build })).build, peak: await peakRate() };
}
