// The manual's samples run, its links lead somewhere, and the scripts and files that it names exist.
import * as fs from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { outputOf } from '../../js/scripts/commands.js';
import { inProject } from '../../js/scripts/paths.js';
import { filesAt } from '../../js/scripts/stale.js';
import { outputIn } from '../support/processes.js';
import { describeNeeding } from '../support/skip.js';

const PAGES = ['README.md', 'CHANGELOG.md', 'js/examples/README.md', 'docs']
  .flatMap((path) => filesAt(inProject(path)))
  .filter((file) => file.endsWith('.md'))
  .map((file) => relative(inProject(), file));

const FENCED = /^ *```(.*)\n([^]*?)^ *```$/gm;
const LANGUAGES = ['js', 'c', 'sh', 'text', 'cmake', 'json'];

const read = (path) => fs.readFileSync(inProject(path), 'utf8');
const captures = (text, pattern) => Array.from(text.matchAll(pattern), (match) => match[1]);
const proseOf = (page) => read(page).replace(FENCED, '');
const blocksOf = (page) =>
  Array.from(read(page).matchAll(FENCED), ([, language, code]) => ({ language, code }));

const samplesOf = (page, wanted) =>
  blocksOf(page).flatMap(({ language, code }) => (language === wanted ? [code] : []));
const numbered = (page, programs) => programs.map((code, i) => ({ page, number: i + 1, code }));

/** A block that imports 'lanewise' starts a program, and any other continues the one before. */
function programsOf(page) {
  const programs = [];
  for (const code of samplesOf(page, 'js')) {
    programs.push((/'lanewise'/.test(code) ? '' : (programs.pop() ?? '')) + code);
  }
  return numbered(page, programs);
}

describe('samples', () => {
  // Like an app's folder. Inside the project, 'lanewise' resolves to the package itself.
  const app = inProject('build/doc-samples');
  beforeAll(() => {
    fs.rmSync(app, { recursive: true, force: true });
    fs.mkdirSync(app, { recursive: true });
    fs.symlinkSync(inProject('node_modules'), join(app, 'node_modules'));
    fs.copyFileSync(inProject('js/examples/portrait.jpg'), join(app, 'photo.jpg'));
    const classifier = inProject('test/formats/onnx/exported/classifier-keras.onnx');
    fs.copyFileSync(classifier, join(app, 'classifier.onnx'));
  });

  test.each(PAGES.flatMap(programsOf))('$page: program $number runs', ({ code }) => {
    const file = /\brequire\(/.test(code) ? 'sample.cjs' : 'sample.mjs';
    fs.writeFileSync(join(app, file), code);
    const printed = outputIn(app, [process.execPath, file]).split('\n');
    const promised = captures(code, /\/\/ prints (.*)/g);
    expect(printed).toEqual(expect.arrayContaining(promised));
  });

  describeNeeding('a C compiler', Boolean(outputOf(['cc', '--version'])), 'in C', () => {
    const flags = ['-std=c11', '-D_POSIX_C_SOURCE=200112L', `-I${inProject('src')}`];
    // The scalar kernels alone, unoptimised, take seconds where the whole library takes a minute.
    beforeAll(() => {
      const sources = ['base', 'graph', 'passes', 'cpu', 'plan', 'kernels', 'wasm/kernels.c']
        .concat('metal/absent.c', 'native/memory.c', 'native/names.c')
        .flatMap((path) => filesAt(inProject('src', path)))
        .filter((file) => file.endsWith('.c'));
      const scalar = '-DLW_SIMD_HEADER="simd/scalar.h"';
      outputIn(app, ['cc', ...flags, scalar, '-r', '-nostdlib', ...sources, '-o', 'lanewise.o']);
    });

    const programs = PAGES.flatMap((page) => numbered(page, samplesOf(page, 'c')));
    test.each(programs)('$page: program $number runs', ({ code }) => {
      fs.writeFileSync(join(app, 'sample.c'), code);
      outputIn(app, ['cc', ...flags, 'sample.c', 'lanewise.o', '-lm', '-o', 'sample']);
      outputIn(app, ['./sample']);
    });
  });
});

const anchorsOf = (page) =>
  captures(proseOf(page), /^#+ (.*)/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

describe.each(PAGES)('%s', (page) => {
  test('has no code in a language that would escape these checks', () => {
    expect(blocksOf(page).filter(({ language }) => !LANGUAGES.includes(language))).toEqual([]);
  });

  test('links to files and headings that exist', () => {
    function resolves(link) {
      const [path, anchor] = link.split('#');
      const target = path ? join(dirname(page), path) : page;
      return fs.existsSync(inProject(target)) && (!anchor || anchorsOf(target).includes(anchor));
    }
    const links = captures(proseOf(page), /\]\((?!https?:)([^)]+)\)/g);
    expect(links.filter((link) => !resolves(link))).toEqual([]);
  });

  test('names source files that exist', () => {
    const paths = captures(proseOf(page), /`((?:src|js|test|bench|docs)\/[\w./-]*)`/g);
    expect(paths.filter((path) => !fs.existsSync(inProject(path)))).toEqual([]);
  });

  test('names npm scripts that exist', () => {
    const { scripts } = JSON.parse(read('package.json'));
    const named = captures(read(page), /npm run ([\w:-]*\w)/g);
    expect(named.filter((name) => !(name in scripts))).toEqual([]);
  });
});
