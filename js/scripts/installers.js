import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Failure, outputOf, run, say } from './commands.js';
import { withLock } from './lock.js';
import { cacheDir } from './paths.js';

const EMSDK_REPOSITORY = 'https://github.com/emscripten-core/emsdk.git';
// Its manifest has prebuilt CMake and Ninja, and it runs on a stock Mac's Python 3.9, which
// emsdk 6.0.4 and later refuse.
const EMSDK_COMMIT = '944e6e9402ac4797daa20168d56a657da746f2d6';

/**
 * @typedef {object} Installation
 * @property {string} folder Its place in the cache, which names every version pinned.
 * @property {() => Promise<void>} install
 * @property {() => NodeJS.ProcessEnv} environment The environment in which its tools run.
 */

export const findConda = () =>
  ['micromamba', 'mamba', 'conda'].find((name) => outputOf([name, '--version']));

/**
 * @param {string[]} packages
 * @returns {Installation}
 */
export function fromCondaForge(packages) {
  const folder = join(cacheDir, packages.join('_').replaceAll('=', '-'));
  return {
    folder,
    async install() {
      const conda = findConda();
      if (!conda) throw new Failure('found no micromamba, mamba or conda');
      say(`installing ${packages.join(', ')} with ${conda} into ${folder}`);
      const options = ['--yes', '--quiet', '--override-channels', '--channel', 'conda-forge'];
      await run([conda, 'create', ...options, '--prefix', folder, ...packages]);
    },
    environment: () => ({
      ...process.env,
      PATH: [join(folder, 'bin'), process.env.PATH].join(delimiter),
    }),
  };
}

/**
 * @param {string[]} tools
 * @returns {Installation}
 */
export function fromEmsdk(tools) {
  const folder = join(cacheDir, `emsdk-${tools.join('_')}`);
  return {
    folder,
    async install() {
      say(`installing ${tools.join(', ')} with emsdk into ${folder}`);
      // A shallow `git clone` takes a branch or a tag, but no commit.
      await run(['git', 'init', '--quiet', folder]);
      const git = ['git', '-C', folder];
      await run([...git, 'fetch', '--quiet', '--depth=1', EMSDK_REPOSITORY, EMSDK_COMMIT]);
      await run([...git, 'checkout', '--quiet', EMSDK_COMMIT]);
      await run([join(folder, 'emsdk'), 'install', ...tools]);
      await run([join(folder, 'emsdk'), 'activate', ...tools]);
    },
    environment() {
      const script = '. ./emsdk_env.sh >&2 && "$0" -p "JSON.stringify(process.env)"';
      const printed = outputOf(['bash', '-c', script, process.execPath], { cwd: folder });
      return printed ? JSON.parse(printed) : process.env;
    },
  };
}

/** @param {Installation} installation */
const markerOf = ({ folder }) => join(folder, '.complete');

/** @param {Installation} installation */
export const isInstalled = (installation) => existsSync(markerOf(installation));

/**
 * Gives the environment of an installation, making it first if it is absent or broken. Neither
 * installer's result can be moved, so it is made in place and marked complete at the very end.
 * @param {Installation} installation
 * @param {(env: NodeJS.ProcessEnv) => boolean} works
 */
export function ensureInstalled(installation, works) {
  const { folder, install, environment } = installation;
  const remove = () => {
    rmSync(markerOf(installation), { force: true });
    rmSync(folder, { recursive: true, force: true });
  };
  return withLock(`${folder}.lock`, async () => {
    if (!isInstalled(installation) || !works(environment())) {
      remove();
      try {
        await install();
        if (!works(environment())) throw new Failure('the tools that were installed do not run');
      } catch (error) {
        remove();
        throw error;
      }
      writeFileSync(markerOf(installation), '');
    }
    return environment();
  });
}
