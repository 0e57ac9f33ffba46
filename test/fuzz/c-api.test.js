import { spawnSync } from 'node:child_process';
import { outputOf } from '../../js/scripts/commands.js';
import { inProject } from '../../js/scripts/paths.js';
import { buildFuzzer, COMPILER, FUZZER_OPTIONS } from './build.js';
import { describeNeeding } from '../support/skip.js';

const RUNS = 4000;

const hasCompiler = outputOf([COMPILER, '--version']) !== undefined;
const has32Bits = outputOf([COMPILER, '-m32', '-print-file-name=libstdc++.a'])?.includes('/32/');

for (const [bits, requirement, available] of [
  [64, COMPILER, hasCompiler],
  [32, `${COMPILER} and 32-bit x86 libraries`, has32Bits],
]) {
  describeNeeding(requirement, available, `the C API with ${bits}-bit sizes`, () => {
    let program;
    beforeAll(async () => void (program = await buildFuzzer(bits)));

    function reportOf(...args) {
      const options = { cwd: inProject(), encoding: 'utf8' };
      const { status, stderr } = spawnSync(program, [...FUZZER_OPTIONS, ...args], options);
      expect(status === 0 || stderr).toBe(true);
      return stderr;
    }

    test('survives a short seeded fuzzing under ASan and UBSan', () => {
      const stderr = reportOf('-seed=1', `-runs=${RUNS}`, '-verbosity=0');
      // Graphs that were all refused, or too large to run, would test little.
      const [, run, failedInTurn] = stderr.match(/graphs run: (\d+), .* failed: (\d+)/).map(Number);
      expect(run).toBeGreaterThan(RUNS / 4);
      expect(failedInTurn).toBeGreaterThan(RUNS / 100);
      const [, outputs, compared] = stderr.match(/outputs: (\d+), .* code: (\d+)/).map(Number);
      expect(compared).toBeGreaterThan(outputs / 2);
      expect(stderr).toMatch(/^operators never run:$/m);
    });
  });
}
