// Runs the C tests, which need only ctest, in each configuration that Linux can check.
import { availableParallelism } from 'node:os';
import { innerLoops, isProduct, usesStack } from '../../bench/native/arm-loops.js';
import { outputOf } from '../../js/scripts/commands.js';
import { inProject } from '../../js/scripts/paths.js';
import { outputIn } from '../support/processes.js';
import { describeNeeding } from '../support/skip.js';

const run = (...command) => outputIn(inProject(), command);

/** Builds a preset with warnings as errors, and gives the names of the tests that passed. */
function passedIn(preset, compiler) {
  const jobs = `-j${availableParallelism()}`;
  const options = [`-DCMAKE_C_COMPILER=${compiler}`, '-DCMAKE_C_FLAGS=-Werror'];
  // The preset's own folder is the user's, and may have another compiler.
  const folder = inProject('build/native', preset);
  run('cmake', `--preset=${preset}`, '-B', folder, ...options);
  const only = preset === 'tsan' ? 'threads' : undefined;
  run('cmake', '--build', folder, jobs, `--target=${only ?? 'all'}`);
  const report = run('ctest', '--test-dir', folder, jobs, '--output-on-failure', '-R', only ?? '.');
  return [...report.matchAll(/#\d+: (\S+) .* Passed/g)].map((match) => match[1]).sort();
}

function describeWith(tools, name, body) {
  const needed = ['cmake', 'make', ...tools];
  const available =
    process.platform === 'linux' && needed.every((tool) => outputOf([tool, '--version']));
  describeNeeding(`Linux with ${needed.join(', ')}`, available, name, body);
}

describeWith(['gcc', 'g++', 'pkg-config'], 'with GCC', () => {
  test('the library conforms, refuses, splits over OpenMP and installs', () => {
    const emulated = process.arch === 'x64' ? ['conformance-of-emulated-avx512'] : [];
    const others = [
      'graphs',
      'indexing',
      'installed',
      'refusals',
      'symbols',
      'threads',
      'winograd-sweep',
      'winograd-worst',
    ];
    expect(passedIn('host', 'gcc')).toEqual(['cache', 'conformance', ...emulated, ...others]);
  });
});

describeWith(['clang-19'], 'with Clang', () => {
  test('ASan and UBSan find nothing', () => {
    expect(passedIn('asan', 'clang-19')).toEqual([
      'cache',
      'conformance',
      'graphs',
      'indexing',
      'refusals',
      'threads',
    ]);
  });

  test('TSan finds no race on a pool or between plans', () => {
    expect(passedIn('tsan', 'clang-19')).toEqual(['threads']);
  });
});

describeWith(['aarch64-linux-gnu-gcc', 'qemu-aarch64'], 'AArch64, emulated', () => {
  test('conforms with and without half arithmetic', () => {
    expect(passedIn('linux-aarch64', 'aarch64-linux-gnu-gcc')).toEqual([
      'cache',
      'conformance-on-cortex-a53',
      'conformance-with-half-arithmetic',
      'graphs',
      'indexing',
      'refusals',
      'symbols',
      'threads',
    ]);
  });
});

describeWith(['aarch64-linux-gnu-gcc', 'clang-19'], 'AArch64, disassembled', () => {
  test.each(['GCC', 'Clang'])('no inner loop of a tile spills with %s', (compiler) => {
    const tiles = innerLoops(compiler);
    expect(tiles.map(({ isa, name }) => `${isa} ${name}`)).toEqual(
      expect.arrayContaining(['neon tile_3_1_14', 'neon_half tile_5_2_14', 'neon tile_6_4']),
    );
    for (const { isa, name, loop } of tiles) {
      // One product for each tap of each output, or each vector of each row, shows the whole loop.
      const sizes = name.match(/\d+/g);
      const lanes = isa === 'neon' ? '.4s' : '.8h';
      const products = loop.filter((line) => isProduct(line) && line.includes(lanes)).length;
      const found = { isa, name, products, spills: loop.filter(usesStack) };
      expect(found).toEqual({ isa, name, products: sizes[0] * sizes.at(-1), spills: [] });
    }
  });
});
