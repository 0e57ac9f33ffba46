import { explained, outputOf } from './commands.js';
import * as installers from './installers.js';

const PINNED_EMSCRIPTEN = '4.0.9';
const OLDEST = { emcc: '4.0.0', cmake: '3.21.0' };

const ADVICE =
  `Building needs Emscripten ${OLDEST.emcc}+, CMake ${OLDEST.cmake}+ and Ninja or Make on PATH.\n` +
  'Install those yourself (https://emscripten.org/docs/getting_started/downloads.html), or\n' +
  'install micromamba, or git and Python 3 for emsdk, and try again with a network connection.';

/**
 * @param {string} tool
 * @param {NodeJS.ProcessEnv} env
 */
export const versionOf = (tool, env) =>
  outputOf([tool, '--version'], { env })?.match(/\d+\.\d+(\.\d+)?/)?.[0];

/**
 * @param {keyof typeof OLDEST} tool
 * @param {NodeJS.ProcessEnv} env
 */
const isRecent = (tool, env) =>
  (versionOf(tool, env) ?? '0').localeCompare(OLDEST[tool], 'en', { numeric: true }) >= 0;

/** The CMake generator whose build tool is present. @param {NodeJS.ProcessEnv} env */
export function generatorOf(env) {
  if (versionOf('ninja', env)) return 'Ninja';
  return versionOf('make', env) && 'Unix Makefiles';
}

/** @param {NodeJS.ProcessEnv} env */
const canBuild = (env) => isRecent('emcc', env) && isRecent('cmake', env) && !!generatorOf(env);

function pinnedToolchain() {
  const conda = installers.fromCondaForge([
    `emscripten=${PINNED_EMSCRIPTEN}`,
    'cmake=4.4.4',
    'ninja=1.13.2',
  ]);
  if (installers.isInstalled(conda) || installers.findConda()) return conda;
  return installers.fromEmsdk([
    PINNED_EMSCRIPTEN,
    ...(isRecent('cmake', process.env) ? [] : ['cmake-4.2.0-rc3-64bit']),
    ...(generatorOf(process.env) ? [] : ['ninja-1.13.2-64bit']),
  ]);
}

/** An environment with Emscripten, CMake and a build tool: the user's own, or else pinned ones. */
export async function toolchainEnvironment() {
  if (canBuild(process.env)) return process.env;
  return explained(ADVICE, () => installers.ensureInstalled(pinnedToolchain(), canBuild));
}
