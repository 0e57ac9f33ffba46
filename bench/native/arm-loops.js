// Finds the inner loops of the NEON tiles in their disassembly.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { inProject } from '../../js/scripts/paths.js';

const FOLDER = 'build/arm-loops';

const COMPILERS = {
  GCC: [],
  Clang: ['-DCMAKE_C_COMPILER=clang-19', '-DCMAKE_C_COMPILER_TARGET=aarch64-linux-gnu'],
};

/**
 * Names are tile_KERNEL_STRIDE_WIDTH for depthwise convolution and tile_ROWS_VECTORS for GEMM.
 * @type {[string, string, RegExp][]}
 */
const TILES = [
  ['neon', 'depthwise_tiles.c', /^tile_[35]_/],
  ['neon_half', 'depthwise_tiles.c', /^tile_[35]_/],
  ['neon', 'gemm.c', /^tile_/],
];

/** @type {(command: string[], cwd?: string) => string} */
const output = ([program, ...args], cwd = inProject()) =>
  execFileSync(program, args, { cwd, encoding: 'utf8', maxBuffer: Infinity });

/** @param {string} instruction */
export const isProduct = (instruction) => instruction.startsWith('fmla');

/** @param {string} instruction */
export const usesStack = (instruction) => /\bsp\b/.test(instruction);

/**
 * The largest cycle through a multiply-add. Every outer loop stores results, so paths end at stores.
 * @param {string} disassembly Of one function.
 */
function innerLoop(disassembly) {
  const lines = [...disassembly.matchAll(/^ +(\w+):\t(.*?)\s*(\/\/.*)?$/gm)];
  const addresses = lines.map((line) => line[1]);
  // x29 is another way to the stack, in a function that makes it the frame pointer.
  const hasFrame = /\sx29, sp\b/.test(disassembly);
  const code = lines.map((line) => (hasFrame ? line[2].replace('x29', 'sp') : line[2]));
  const successors = code.map((instruction, i) => {
    if (/^(ret|st)/.test(instruction) && !usesStack(instruction)) return [];
    const target = addresses.indexOf(/(\w+) </.exec(instruction)?.[1] ?? '');
    const next = /^b\s/.test(instruction) || i + 1 === code.length ? [] : [i + 1];
    return target < 0 ? next : [...next, target];
  });
  const reach = successors.map((first) => {
    const found = new Set(first);
    for (const i of found) for (const next of successors[i]) found.add(next);
    return found;
  });
  const cycle = code
    .map((at, i) => (isProduct(at) ? [...reach[i]].filter((j) => reach[j].has(i)) : []))
    .reduce((a, b) => (b.length > a.length ? b : a))
    .sort((a, b) => a - b);
  // GEMM's depth comes in pieces, so there the cycle is two loops, one within the other.
  const products = cycle.filter((i) => isProduct(code[i]));
  const innermost = cycle
    .flatMap((end) => successors[end].map((start) => cycle.filter((i) => i >= start && i <= end)))
    .filter((body) => products.every((i) => body.includes(i)))
    .reduce((a, b) => (b.length < a.length ? b : a), cycle);
  return { loop: cycle.map((i) => code[i]), innermost: innermost.map((i) => code[i]) };
}

/**
 * Compiles the tiles with the library's own flags, and gives each one's inner loop.
 * @param {keyof typeof COMPILERS} compiler
 */
export function innerLoops(compiler) {
  const folder = inProject(FOLDER, compiler);
  const options = [
    '-DLANEWISE_TESTS=OFF',
    '--no-warn-unused-cli',
    '-DCMAKE_C_FLAGS=-Werror',
    ...COMPILERS[compiler],
  ];
  output(['cmake', '--preset=linux-aarch64', '-B', folder, ...options]);
  /** @type {{ command: string, file: string }[]} */
  const commands = JSON.parse(readFileSync(`${folder}/compile_commands.json`, 'utf8'));

  return TILES.flatMap(([isa, source, wanted]) => {
    const entry = commands.find(
      ({ command, file }) => file.endsWith(source) && command.includes(`LW_ISA=${isa} `),
    );
    if (!entry) throw new Error(`${source} is not compiled for ${isa}`);
    output(['sh', '-c', `${entry.command} -o tiles.o`], folder);
    return output(['aarch64-linux-gnu-objdump', '-d', '--no-show-raw-insn', 'tiles.o'], folder)
      .split('\n\n')
      .map((text) => ({ text, name: /^\w+ <(\w+)>:/.exec(text)?.[1] ?? '' }))
      .filter(({ name }) => wanted.test(name))
      .map(({ text, name }) => ({ isa, name, ...innerLoop(text) }));
  });
}
