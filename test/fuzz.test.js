import { spawnSync } from 'node:child_process';
import { outputOf } from '../js/scripts/commands.js';
import { inProject } from '../js/scripts/paths.js';
import { buildFuzzer, COMPILER, FUZZER_OPTIONS } from './fuzz/build.js';
import { describeNeeding } from './support/skip.js';

const RUNS = 8000;

const hasCompiler = outputOf([COMPILER, '--version']) !== undefined;
const has32Bits = outputOf([COMPILER, '-m32', '-print-file-name=libstdc++.a'])?.includes('/32/');

for (const [bits, requirement, available] of [
  [64, COMPILER, hasCompiler],
  [32, `${COMPILER} and 32-bit x86 libraries`, has32Bits],
]) {
  describeNeeding(requirement, available, `the C API with ${bits}-bit sizes`, () => {
    test('survives a short seeded fuzzing under ASan and UBSan', async () => {
      const args = [...FUZZER_OPTIONS, '-seed=1', `-runs=${RUNS}`, '-verbosity=0'];
      const options = { cwd: inProject(), encoding: 'utf8' };
      const { status, stderr } = spawnSync(await buildFuzzer(bits), args, options);
      expect(status === 0 || stderr).toBe(true);
      // Graphs that were all refused, or too large to run, would test little.
      const [, run, failedInTurn] = stderr.match(/graphs run: (\d+), .* failed: (\d+)/).map(Number);
      expect(run).toBeGreaterThan(RUNS / 4);
      expect(failedInTurn).toBeGreaterThan(RUNS / 100);
    });
  });
}
