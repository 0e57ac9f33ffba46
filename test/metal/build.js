// Builds the Metal tests: for the emulator, for macOS from elsewhere, and on a Mac.
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join, parse, relative } from 'node:path';
import { promisify } from 'node:util';
import { outputOf } from '../../js/scripts/commands.js';
import { ensureInstalled, fromCondaForge } from '../../js/scripts/installers.js';
import { pinnedClang } from '../../js/scripts/lint.js';
import { inProject } from '../../js/scripts/paths.js';
import { filesAt } from '../../js/scripts/stale.js';
import { versionOf } from '../../js/scripts/toolchain.js';

/** Gives what a command printed. If it fails, the error's message holds its stderr. */
async function output([program, ...args], options) {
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

/** The tests on the real GPU, with Metal's own validation of each call. */
export async function buildOnMac() {
  const folder = await cmake('mac', ['-DLANEWISE_METAL=ON'], ['metal-test']);
  const env = { ...process.env, MTL_DEBUG_LAYER: '1' };
  return (...args) => output([join(folder, 'test/metal/metal-test'), ...args], { env });
}

/** The text of a file under src/ with a fault planted in it. */
export function withFault({ file, from, to }) {
  const text = readFileSync(inProject('src', file), 'utf8');
  const changed = text.replace(from, to);
  if (changed === text) throw new Error(`src/${file} lacks ${from}`);
  return changed;
}

const cFilesIn = (...folders) =>
  folders.flatMap((folder) => filesAt(inProject(folder))).filter((file) => file.endsWith('.c'));

const nativeTests = (...names) => names.map((name) => inProject('test/native', `${name}.c`));

function emptyFolder(...path) {
  const folder = inProject('build/metal', ...path);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  return folder;
}

export const SANITIZERS = {
  // objc_msgSend is rightly called through types that are not its own.
  ASan: [
    '-g1',
    '-fsanitize=address,undefined',
    '-fno-sanitize=function',
    '-fno-sanitize-recover=all',
  ],
  TSan: ['-g1', '-fsanitize=thread'],
};

/**
 * Compiles the library and the tests for the emulator. Gives a function that links them, with a
 * planted fault if it is given one, and that in turn gives a function that runs a suite.
 */
export async function buildEmulator(name, sanitizer) {
  const tools = await ensureInstalled(pinnedClang, (env) => !!versionOf('clang', env));
  const env = {
    ...tools,
    NODE: process.execPath,
    COMPILER: inProject('test/metal/emulator/compile.js'),
    TSAN_OPTIONS: 'halt_on_error=1',
  };
  // The CPU transforms the filters. On Apple silicon it has four lanes.
  const simd = { x64: 'sse2', arm64: 'neon' }[process.arch] ?? 'scalar';
  const flags = [
    ...['-std=c11', '-Wall', '-Wextra', '-Werror', '-D_DEFAULT_SOURCE', '-DLW_METAL'],
    ...['-DLW_SANITIZED', '-DLW_ISA=only', `-DLW_SIMD_HEADER="simd/${simd}.h"`],
    ...['-I', inProject('src'), '-I', inProject('test/native')],
  ];
  const clang = (cwd, ...args) => output(['clang', ...flags, ...args], { cwd, env });

  // An object is named after its source alone, so files of one name need separate folders.
  const objects = new Map();
  async function compile(part, options, sources) {
    const folder = emptyFolder(name, part);
    await clang(folder, '-c', ...options, ...sources);
    for (const source of sources) objects.set(source, join(folder, `${parse(source).name}.o`));
  }
  const library = cFilesIn('src').filter((file) => !/src\/(wasm|native|metal\/absent)/.test(file));
  for (const folder of new Set(library.map(dirname))) {
    const sources = library.filter((file) => dirname(file) === folder);
    await compile(relative(inProject(), folder).replaceAll('/', '-'), sanitizer, sources);
  }
  const names = inProject('src/native/names.c');
  await compile('tests', sanitizer, [...cFilesIn('test/metal'), names]);
  // Most of the time would otherwise go on making the data and the expected values.
  await compile(
    'reference',
    ['-O2'],
    nativeTests('allocator', 'cases', 'guarded', 'job', 'reference'),
  );

  return async (fault) => {
    const cwd = emptyFolder(name, fault ? 'faulty' : 'intact');
    cpSync(inProject('src'), join(cwd, 'src'), { recursive: true });
    const inputs = new Map(objects);
    if (fault) {
      const [original, copy] = [inProject('src', fault.file), join(cwd, 'src', fault.file)];
      writeFileSync(copy, withFault(fault));
      if (inputs.has(original)) inputs.set(original, copy);
    }
    const embed = ['-DSOURCE=src', '-DOUTPUT=shaders.c', '-P', 'src/metal/embed.cmake'];
    await output(['cmake', ...embed], { cwd });
    const libraries = ['-rdynamic', '-lm', '-ldl', '-pthread'];
    await clang(
      cwd,
      ...sanitizer,
      '-o',
      'metal-test',
      'shaders.c',
      ...inputs.values(),
      ...libraries,
    );
    // A faulty shader is not run for long enough to repay optimising it.
    const options = [...sanitizer, fault ? '-O0' : '-O1'].join(' ');
    writeScript(join(cwd, 'compile'), `"$NODE" "$COMPILER" "$1" ${options}`);
    return (...args) => output(['./metal-test', ...args], { cwd, env });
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
  'System/Library/Frameworks/Metal.framework/Metal': [
    'MTLCopyAllDevices',
    'MTLCreateSystemDefaultDevice',
  ],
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
    // Optimising the CPU's kernels would take most of the time. Zig's default is to add UBSan.
    BUILD_TYPE: 'Debug',
    C_FLAGS_DEBUG: '-O0 -g0 -fno-sanitize=undefined -Werror',
    AR: join(sdk, 'ar'),
    RANLIB: join(sdk, 'ranlib'),
    INSTALL_NAME_TOOL: 'true',
  }).map(([name, value]) => `-DCMAKE_${name}=${value}`);
  const env = { ...tools, SDK: sdk, ZIG_GLOBAL_CACHE_DIR: inProject('build/metal/zig-cache') };
  const folder = await cmake('macos', options, ['lanewise', 'metal-test'], env);
  return ['liblanewise.dylib', 'test/metal/metal-test'].map((file) =>
    readFileSync(join(folder, file)),
  );
}
