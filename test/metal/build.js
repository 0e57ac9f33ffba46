// Builds the Metal tests: for the emulator, for macOS from elsewhere, and on a Mac.
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { outputOf } from '../../js/scripts/commands.js';
import { ensureInstalled, fromCondaForge } from '../../js/scripts/installers.js';
import { pinnedClang } from '../../js/scripts/lint.js';
import { inProject } from '../../js/scripts/paths.js';
import { filesAt } from '../../js/scripts/stale.js';
import { versionOf } from '../../js/scripts/toolchain.js';

/** Gives what a command printed. If it fails, the error's message holds its stderr. */
export async function output([program, ...args], options) {
  return (await promisify(execFile)(program, args, { cwd: inProject(), ...options })).stdout;
}

function write(path, text, mode) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode });
}

const writeScript = (path, command) => write(path, `#!/usr/bin/env bash\nexec ${command}\n`, 0o755);

async function cmake(name, options, targets, env) {
  const folder = inProject('build/metal', name);
  await output(['cmake', '-B', folder, ...options], { env });
  const jobs = `-j${availableParallelism()}`;
  await output(['cmake', '--build', folder, jobs, '--target', ...targets], { env });
  return folder;
}

export async function buildOnMac() {
  const folder = await cmake('mac', [], ['metal-test']);
  return (...args) => output([join(folder, 'test/metal/metal-test'), ...args]);
}

/** Builds the library as it ships, and gives a function that builds a test program around it. */
export async function emulatorBuilder() {
  const env = await ensureInstalled(pinnedClang, (tools) => !!versionOf('clang', tools));
  const options = ['-DCMAKE_C_COMPILER=clang', '-DLANEWISE_METAL=ON'];
  const library = await cmake('library', options, ['test-jobs'], env);

  /** The host and shaders are compiled again with `flags`, from a copy that has `edit` made. */
  return async (name, flags, edit) => {
    const cwd = inProject('build/metal', name);
    const source = join(cwd, 'src');
    rmSync(cwd, { recursive: true, force: true });
    cpSync(inProject('src'), source, { recursive: true });
    if (edit) {
      const path = join(source, edit.file);
      const text = readFileSync(path, 'utf8');
      if (!text.includes(edit.from)) throw new Error(`${edit.file} lacks "${edit.from}"`);
      writeFileSync(path, text.replace(edit.from, edit.to));
    }
    const embed = ['-DSOURCE=src', '-DOUTPUT=shaders.c', '-P', 'src/metal/embed.cmake'];
    await output(['cmake', ...embed], { cwd });

    const host = ['api', 'device', 'operator', 'plan'].map((file) => `src/metal/${file}.c`);
    const tests = filesAt(inProject('test/metal')).filter((file) => file.endsWith('.c'));
    const command = [
      ...['clang', '-std=c11', '-D_DEFAULT_SOURCE', '-DLW_METAL', '-Wall', '-Wextra', '-Werror'],
      ...[...flags, '-Isrc', '-I', inProject('test/native'), '-rdynamic', '-o', 'metal-test'],
      ...[...host, 'shaders.c', ...tests, inProject('test/native/allocator.c')],
      ...[join(library, 'test/native/libtest-jobs.a'), join(library, 'liblanewise.a')],
      ...['-lm', '-ldl', '-pthread'],
    ];
    await output(command, { cwd, env });

    writeScript(join(cwd, 'compile'), `"$NODE" "$COMPILER" "$1" ${flags.join(' ')}`);
    const compiler = {
      NODE: process.execPath,
      COMPILER: inProject('test/metal/emulator/compile.js'),
    };
    const settings = { ...env, ...compiler, TSAN_OPTIONS: 'halt_on_error=1' };
    return (...args) => output(['./metal-test', ...args], { cwd, env: settings });
  };
}

/** What the library takes from each of Apple's libraries, beyond the C library. */
export const APPLE_IMPORTS = {
  'usr/lib/libobjc': [
    'objc_autoreleasePoolPop',
    'objc_autoreleasePoolPush',
    'objc_getClass',
    'objc_msgSend',
    'sel_registerName',
  ],
  'System/Library/Frameworks/Foundation.framework/Foundation': [],
  'System/Library/Frameworks/CoreGraphics.framework/CoreGraphics': [],
  'System/Library/Frameworks/Metal.framework/Metal': ['MTLCreateSystemDefaultDevice'],
};

/** Zig has macOS's C library. The other libraries are linker stubs that list APPLE_IMPORTS. */
export async function buildForMacos() {
  const zig = fromCondaForge(['zig=0.13.0']);
  const tools = await ensureInstalled(zig, (env) => !!outputOf(['zig', 'version'], { env }));
  const sdk = inProject('build/metal/sdk');
  for (const [path, symbols] of Object.entries(APPLE_IMPORTS)) {
    const targets = 'targets: [ arm64-macos ]';
    const list = symbols.map((name) => `_${name}`).join(', ');
    const exports = list && `exports:\n  - ${targets}\n    symbols: [ ${list} ]\n`;
    const head = `--- !tapi-tbd\ntbd-version: 4\n${targets}\ninstall-name: '/${path}'\n`;
    write(join(sdk, `${path}.tbd`), `${head}${exports}...\n`);
  }
  const search = '-L"$SDK/usr/lib" -F"$SDK/System/Library/Frameworks"';
  // Zig spells architectures in its own way. The M1 has all that any kernel asks for.
  writeScript(
    join(sdk, 'zig-cc'),
    `zig cc -target aarch64-macos ${search} "\${@/#-march=*/-mcpu=apple_m1}"`,
  );
  for (const tool of ['ar', 'ranlib']) writeScript(join(sdk, tool), `zig ${tool} "$@"`);
  const options = Object.entries({
    SYSTEM_NAME: 'Darwin',
    C_COMPILER: join(sdk, 'zig-cc'),
    C_FLAGS: '-Werror',
    AR: join(sdk, 'ar'),
    RANLIB: join(sdk, 'ranlib'),
    INSTALL_NAME_TOOL: 'true',
  }).map(([name, value]) => `-DCMAKE_${name}=${value}`);
  const folder = await cmake('macos', options, ['lanewise', 'metal-test'], { ...tools, SDK: sdk });
  return ['liblanewise.dylib', 'test/metal/metal-test'].map((file) =>
    readFileSync(join(folder, file)),
  );
}
