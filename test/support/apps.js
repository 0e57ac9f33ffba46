// Fresh apps outside the checkout, which have nothing installed but the packed tarball.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll } from '@jest/globals';
import { inProject } from '../../js/scripts/paths.js';
import { outputIn } from './processes.js';

/** Defines job(), given `load` and `supportedBuilds`: sums of 2x2 cells, then each row's largest. */
export const JOB = `
  async function job(options) {
    const lw = await load(options);
    const x = { data: Float32Array.of(1, 2, 3, 4, 5, 6, 7, 8, 9), shape: [1, 3, 3, 1] };
    const sums = lw.dwconv(x, { data: Float32Array.of(1, 1, 1, 1), shape: [2, 2, 1, 1] });
    const values = [...lw.maxpool(sums, { window: [1, 2] }).data];
    return { values, isBestBuild: lw.build === supportedBuilds()[0] };
  }`;

export const JOB_RESULT = { values: [16, 28], isBestBuild: true };

export const IMPORT = "import { load, supportedBuilds } from 'lanewise';";
export const REQUIRE = "const { load, supportedBuilds } = require('lanewise');";

/** Runs the job and hands its result or its error, as JSON, to the function named. */
export const reportTo = (receiver) => `${JOB}
  job()
    .catch((error) => ({ error: error.message }))
    .then((result) => ${receiver}(JSON.stringify(result)));`;

/** Packs before the file's tests. The result then has `tarball`, and makeApp(files). */
export function usePackedTarball() {
  let folder;
  const packed = {
    makeApp(files) {
      const app = mkdtempSync(join(folder, 'app-'));
      for (const [name, text] of Object.entries({ 'package.json': '{}', ...files })) {
        mkdirSync(dirname(join(app, name)), { recursive: true });
        writeFileSync(join(app, name), text);
      }
      outputIn(app, ['npm', 'install', '--offline', '--no-audit', '--prefix', app, packed.tarball]);
      return app;
    },
  };
  beforeAll(() => {
    folder = realpathSync(mkdtempSync(join(tmpdir(), 'lanewise-')));
    const pack = ['npm', 'pack', '--json', '--pack-destination', folder];
    const [{ filename, files }] = JSON.parse(outputIn(inProject(), pack));
    Object.assign(packed, {
      tarball: join(folder, filename),
      paths: files.map(({ path }) => path),
    });
  });
  afterAll(() => rmSync(folder, { recursive: true }));
  return packed;
}
