// The set-up runs here on a PATH that holds only mock tools, so nothing is downloaded.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { inProject } from '../../js/scripts/paths.js';
import { whenStale } from '../../js/scripts/stale.js';

const BASH = spawnSync('bash', ['-c', 'echo "$BASH"'], { encoding: 'utf8' }).stdout.trim();

let home;
const at = (...parts) => join(home, ...parts);

function write(path, content) {
  fs.mkdirSync(dirname(at(path)), { recursive: true });
  fs.writeFileSync(at(path), content, { mode: 0o755 });
}

/** A mock program. It logs each call as `name|argument|...`, apart from --version. */
const mock = (path, version, body = '') =>
  write(
    path,
    `#!/bin/sh
    if [ "$1" = --version ]; then echo "mock version ${version}"; exit; fi
    PATH=$SYSTEM_PATH
    (IFS='|'; echo "\${0##*/}|$*") >> "$HOME/calls"
    ${body}`,
  );

const calls = () =>
  fs.existsSync(at('calls')) ? fs.readFileSync(at('calls'), 'utf8').trim().split('\n') : [];

const installations = () => fs.readdirSync(at('cache')).filter((name) => !name.endsWith('.lock'));

function mockToolchain(folder, { emcc = '4.0.9', cmake = '4.4.4', builder = 'ninja' } = {}) {
  mock(`${folder}/emcc`, emcc);
  mock(`${folder}/cmake`, cmake);
  mock(`${folder}/${builder}`, '1.0');
}

/** Like the real ones it refuses a folder that exists. `midway` runs with the tools in place. */
const mockConda = (name, midway = '') =>
  mock(
    `bin/${name}`,
    '2.0',
    `while [ "$1" != --prefix ]; do shift; done
    mkdir "$2" && cp -R "$HOME/pinned" "$2/bin" || exit 9
    ${midway}`,
  );

function mockEmsdk(midway = '') {
  mock(
    'bin/git',
    '2.0',
    `if [ "$1" = init ]; then mkdir "$3"; fi
    if [ "$3" = checkout ]; then cp -R "$HOME/emsdk/." "$2"; fi`,
  );
  mock(
    'emsdk/emsdk',
    '',
    `[ "$1" = activate ] || cp -R "$HOME/pinned" "\${0%/*}/tools"; ${midway}`,
  );
  write('emsdk/emsdk_env.sh', 'echo Setting up; export PATH="$PWD/tools:$PATH"');
}

function startNode(args) {
  const child = spawn(process.execPath, args, {
    cwd: at('clone'),
    stdio: ['ignore', 'pipe', 'pipe'],
    env: {
      HOME: home,
      PATH: at('bin'),
      SYSTEM_PATH: process.env.PATH,
      LANEWISE_CACHE: at('cache'),
    },
  });
  const result = Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
  const done = result.then(([[status], stdout, stderr]) => ({ status, stdout, stderr }));
  return Object.assign(done, { child });
}

/** Runs the toolchain set-up, which prints the folder that it puts first on PATH. */
const setUp = () =>
  startNode([
    '--input-type=module',
    '--eval',
    `import { toolchainEnvironment } from './js/scripts/toolchain.js';
    process.stdout.write((await toolchainEnvironment()).PATH.split(':')[0]);`,
  ]);

const npmRunBuild = () => startNode(['js/scripts/main.js', 'build']);

const HOLD = 'touch "$HOME/holding"; while [ -e "$HOME/holding" ]; do sleep 0.05; done';
const release = () => fs.rmSync(at('holding'));
async function installerIsHeld() {
  while (!fs.existsSync(at('holding'))) await setTimeout(20);
}

beforeEach(() => {
  home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "lanewise it's $here ")));
  fs.cpSync(inProject('js/scripts'), at('clone/js/scripts'), { recursive: true });
  write('clone/package.json', '{ "type": "module" }');
  fs.mkdirSync(at('bin'));
  fs.symlinkSync(BASH, at('bin/bash'));
  mockToolchain('pinned');
});

afterEach(() => fs.rmSync(home, { recursive: true }));

describe('choosing a toolchain', () => {
  test.each([{ emcc: '4.0.0', cmake: '3.21.0' }, { emcc: '10.0.1' }, { builder: 'make' }])(
    'uses the tools on PATH with %j',
    async (tools) => {
      mockToolchain('bin', tools);
      mockConda('micromamba');
      expect(await setUp()).toEqual({ status: 0, stdout: at('bin'), stderr: '' });
      expect(calls()).toEqual([]);
    },
  );

  test.each([{ emcc: '3.1.74' }, { cmake: '3.9.6' }, { builder: 'unknown' }])(
    'installs pinned tools in place of %j',
    async (tools) => {
      mockToolchain('bin', tools);
      mockConda('micromamba');
      expect((await setUp()).stdout).toBe(at('cache', installations()[0], 'bin'));
    },
  );

  test.each(['micromamba', 'mamba', 'conda'])(
    '%s installs once, from conda-forge',
    async (name) => {
      mockConda(name);
      mockEmsdk();
      const first = await setUp();
      expect(first.stderr).toContain(`with ${name} into ${at('cache')}`);
      fs.rmSync(at('bin', name));
      expect(await setUp()).toEqual({ status: 0, stdout: first.stdout, stderr: '' });
      expect(calls()).toEqual([
        expect.stringMatching(
          /--override-channels\|--channel\|conda-forge\|.*\|emscripten=4\.0\.9\|/,
        ),
      ]);
    },
  );

  test.each([
    ['nothing', [], '4.0.9|cmake-4.2.0-rc3-64bit|ninja-1.13.2-64bit'],
    ['CMake and Make', ['cmake', 'make'], '4.0.9'],
  ])('without conda and with %s, emsdk installs the rest once', async (_, present, wanted) => {
    for (const tool of present) mock(`bin/${tool}`, '4.0.0');
    mockEmsdk();
    expect((await setUp()).stdout).toBe(at('cache', installations()[0], 'tools'));
    expect((await setUp()).status).toBe(0);
    const folder = at('cache', installations()[0]);
    const repository = 'https://github.com/emscripten-core/emsdk.git';
    const commit = '944e6e9402ac4797daa20168d56a657da746f2d6';
    expect(calls()).toEqual([
      `git|init|--quiet|${folder}`,
      `git|-C|${folder}|fetch|--quiet|--depth=1|${repository}|${commit}`,
      `git|-C|${folder}|checkout|--quiet|${commit}`,
      `emsdk|install|${wanted}`,
      `emsdk|activate|${wanted}`,
    ]);
  });
});

describe('a set-up that goes wrong', () => {
  test('with no installer at all, the build says what to install, without a stack', async () => {
    const { status, stderr } = await npmRunBuild();
    expect(status).toBe(1);
    expect(stderr).toMatch(/cannot run git.*Emscripten 4\.0\.0\+, CMake 3\.21.*micromamba/s);
    expect(stderr).not.toMatch(/^\s+at /m);
  });

  test.each([
    ['conda fails', (midway) => mockConda('conda', midway), 'exit 3'],
    ['conda installs a broken emcc', (midway) => mockConda('conda', midway), 'rm "$2/bin/emcc"'],
    ['emsdk fails', mockEmsdk, 'exit 3'],
  ])('when %s, nothing is kept and the next try works', async (_, mockInstaller, fault) => {
    mockInstaller(fault);
    expect(await npmRunBuild()).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('Building needs Emscripten'),
    });
    expect(installations()).toEqual([]);
    mockInstaller();
    expect((await setUp()).status).toBe(0);
  });

  test('an interrupt stops the installer and removes its work', async () => {
    mockConda('micromamba', HOLD);
    const build = npmRunBuild();
    await installerIsHeld();
    build.child.kill('SIGTERM');
    expect((await build).stderr).toContain('Building needs Emscripten');
    expect(installations()).toEqual([]);
  });

  test('the lock and the files of a killed set-up are not trusted', async () => {
    mockConda('micromamba', 'kill -9 $PPID');
    expect((await setUp()).status).toBeNull();
    mockConda('micromamba');
    expect((await setUp()).status).toBe(0);
    expect(calls()).toHaveLength(2);
  });

  test('a damaged installation is replaced', async () => {
    mockConda('micromamba');
    const emcc = join((await setUp()).stdout, 'emcc');
    fs.rmSync(emcc);
    expect((await setUp()).status).toBe(0);
    expect(fs.existsSync(emcc)).toBe(true);
  });

  test('a second set-up waits for the first and shares its result', async () => {
    mockConda('micromamba', HOLD);
    const first = setUp();
    await installerIsHeld();
    const second = setUp();
    await once(second.child.stderr, 'readable');
    release();
    expect(await second).toEqual({
      status: 0,
      stdout: (await first).stdout,
      stderr: expect.stringContaining('waiting for another set-up'),
    });
    expect(calls()).toHaveLength(1);
  });
});

describe('npm dependencies', () => {
  const wanted = { '': {}, a: { version: '2.0.0' }, b: { version: '1.0.0', optional: true } };

  test.each([
    ['absent', undefined, true],
    ['of another version', { a: { version: '1.0.0' } }, true],
    ['incomplete', { b: wanted.b }, true],
    ['complete but for an optional one', { a: wanted.a }, false],
  ])('when they are %s', async (_, packages, installs) => {
    write('clone/package-lock.json', JSON.stringify({ packages: wanted }));
    if (packages) write('clone/node_modules/.package-lock.json', JSON.stringify({ packages }));
    mock('bin/npm', '10.0.0', 'exit 1');
    const { stderr } = await npmRunBuild();
    expect(calls().some((call) => call.startsWith('npm|ci|--include=dev'))).toBe(installs);
    expect(stderr).toContain(installs ? 'Check that npm can reach' : 'Building needs Emscripten');
  });
});

describe('rebuilding', () => {
  async function rebuilds(action = () => write('output', 'built')) {
    let ran = false;
    const step = { stamp: at('stamp'), inputs: [at('sources')], outputs: [at('output')] };
    await whenStale(step, async () => {
      ran = true;
      action();
    });
    return ran;
  }

  beforeEach(async () => {
    write('sources/deep/a.c', 'one');
    await rebuilds();
  });

  test.each([
    ['a source is saved unchanged', () => write('sources/deep/a.c', 'one'), false],
    ['a source is edited', () => write('sources/deep/a.c', 'two'), true],
    ['a source is added', () => write('sources/b.c', ''), true],
    ['a source is removed', () => fs.rmSync(at('sources/deep/a.c')), true],
    ['the output is removed', () => fs.rmSync(at('output')), true],
    ['the output is cut short', () => write('output', 'bu'), true],
  ])('after %s', async (_, change, expected) => {
    change();
    expect([await rebuilds(), await rebuilds()]).toEqual([expected, false]);
  });

  test('a step that failed is tried again', async () => {
    write('sources/deep/a.c', 'two');
    await expect(rebuilds(() => JSON.parse('{'))).rejects.toThrow();
    expect(await rebuilds()).toBe(true);
  });

  test('an edit made during a build is not missed', async () => {
    fs.rmSync(at('output'));
    await rebuilds(() => write('sources/deep/a.c', 'two'));
    expect(await rebuilds()).toBe(true);
  });
});
