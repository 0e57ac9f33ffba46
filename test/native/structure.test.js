// Which of the C source's files know of which others.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { outputOf } from '../../js/scripts/commands.js';
import { inProject } from '../../js/scripts/paths.js';
import { filesAt } from '../../js/scripts/stale.js';
import { describeNeeding } from '../support/skip.js';

const files = filesAt(inProject('src')).map((path) => relative(inProject('src'), path));
const textOf = (file) => readFileSync(inProject('src', file), 'utf8');

/** One cycle for each way back, in a Map from each node to those that it leads to. */
function cyclesIn(edges) {
  const cycles = [];
  const finished = new Set();
  function visit(node, path) {
    if (path.includes(node)) cycles.push([...path.slice(path.indexOf(node)), node].join(' > '));
    if (path.includes(node) || finished.has(node)) return;
    for (const next of edges.get(node) ?? []) visit(next, [...path, node]);
    finished.add(node);
  }
  for (const node of edges.keys()) visit(node, []);
  return cycles;
}

test('a cycle is found, and a diamond is none', () => {
  const diamond = { a: ['b', 'c'], b: ['d'], c: ['d'] };
  expect(cyclesIn(new Map(Object.entries(diamond)))).toEqual([]);
  expect(cyclesIn(new Map(Object.entries({ ...diamond, d: ['c'] })))).toEqual(['d > c > d']);
});

test('outside its folder, only the choice of a back end names Metal', () => {
  const sources = files.filter((file) => /\.[ch]$/.test(file) && !file.startsWith('metal/'));
  const codeOf = (file) => textOf(file).replace(/\/\*[^]*?\*\//g, '');
  expect(sources.filter((file) => /metal/i.test(codeOf(file))).sort()).toEqual([
    'graph/backend.h',
    'kernels/axis.h', // which the shaders include, and which asks what is compiling it
    'lanewise.h',
    'plan/plan.c',
  ]);
});

const hasTools = ['cc', 'nm'].every((tool) => outputOf([tool, '--version']));

describeNeeding('cc and nm', hasTools, 'the object files', () => {
  const folder = mkdtempSync(join(tmpdir(), 'lanewise-objects-'));
  afterAll(() => rmSync(folder, { recursive: true }));

  function symbolsOf(file) {
    const object = join(folder, 'one.o');
    const flags = ['-D_DEFAULT_SOURCE', '-DLW_ISA=scalar', '-DLW_SIMD_HEADER="simd/scalar.h"'];
    execFileSync('cc', [...flags, '-w', '-I.', '-c', file, '-o', object], {
      cwd: inProject('src'),
    });
    const rows = execFileSync('nm', ['-gP', object], { encoding: 'utf8' }).trim().split('\n');
    return rows.map((row) => row.split(' ')).map(([name, type]) => ({ file, name, type }));
  }

  test('refer to each other in one direction', () => {
    const sources = files.filter((file) => file.endsWith('.c') && !file.startsWith('wasm/'));
    const symbols = sources.flatMap(symbolsOf);
    const definers = (name) => symbols.filter((each) => each.name === name && each.type !== 'U');
    const edges = new Map(sources.map((file) => [file, new Set()]));
    for (const { file, name } of symbols.filter(({ type }) => type === 'U')) {
      for (const definer of definers(name)) edges.get(file).add(definer.file);
    }
    expect(edges.get('plan/plan.c')).toContain('metal/backend.c');
    expect(cyclesIn(edges)).toEqual([]);
  });
});
