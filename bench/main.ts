import { existsSync, writeFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { inProject } from '../js/scripts/paths.js';
import { BROWSERS } from '../js/web/browsers.js';
import { runBaseline } from './baseline/suite.ts';
import { messageOf } from './calls.ts';
import { chart } from './chart.ts';
import { browserHost, nodeHost, type Host } from './hosts.ts';
import { OPS, label, type Layer } from './layer.ts';
import { readLayers } from './layer-file.ts';
import { mediaPipeModels } from './models/files.js';
import { listModels } from './models/list.ts';
import { runModelStartup } from './models/startup.ts';
import { runModelSuite } from './models/suite.ts';
import { DEFAULT_MODES, MODE_NAMES } from './modes.ts';
import { runRewrites } from './rewrites/suite.ts';
import { runStartup } from './startup.ts';
import { runSuite, type Settings } from './suite.ts';
import { runThreadSuite } from './threads/suite.ts';
import { runWeightMemory } from './weight-memory.ts';

const USAGE = `npm run bench -- [options]
  --op LIST        some of ${OPS.join()}
  --modes LIST     some of ${MODE_NAMES.join()}
  --filter TEXT    only layers or models whose name holds TEXT
  --layers FILE    a JSON list of layers (default bench/layers.json)
  --build NAME     a lanewise build (default: the best for this engine)
  --seconds N      time spent on each layer or model (default 2)
  --browser NAME   run in ${BROWSERS.join(' or ')}, not in Node
  --startup        time each engine from import to first result; in a browser, sizes too
  --rounds N       fresh starts of each engine for --startup (default 7)
  --memory         the memory that each engine keeps for an ungrouped conv's weights
  --models [FILES] race .onnx and .tflite files (default: MediaPipe's) against their own engines;
                   with --startup, memory too. docs/performance.md says how to give inputs.
  --threads N      compare N threads with one; for layers, with the peers' threads too
  --profile        for models: list the slowest steps
  --baseline DIR   race the build in another dist/ folder, not the peers
  --rewrites       a graph as exporters write it against one tuned by hand, and compile times
  --chart FILE     draw the layers' resident NHWC ratios as an SVG
  --json FILE      also write every time to FILE`;

/** For each option, those that it does not go with. */
const CLASHES = {
  startup: ['threads', 'profile'],
  memory: ['startup', 'threads', 'models'],
  baseline: ['startup', 'threads', 'profile', 'memory'],
  rewrites: ['startup', 'threads', 'memory', 'models'],
  chart: ['startup', 'threads', 'memory', 'models', 'baseline', 'rewrites'],
};

function choose<T extends string>(
  option: string,
  list: string | undefined,
  all: readonly T[],
): T[] {
  const names: readonly string[] = list?.split(',') ?? all;
  const unknown = names.find((name) => !all.includes(name as T));
  if (unknown !== undefined) {
    throw new RangeError(`--${option} takes some of ${all.join()}, not "${unknown}"`);
  }
  return all.filter((name) => names.includes(name));
}

function positiveInteger(option: string, text: string): number {
  if (Number.isInteger(Number(text)) && Number(text) > 0) return Number(text);
  throw new RangeError(`--${option} takes a positive integer, not "${text}"`);
}

/** npm moves to the project's root, but the user's paths start from where they typed. */
const usersPath = (path: string): string => resolve(process.env.INIT_CWD ?? '', path);

function readOptions() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      op: { type: 'string' },
      modes: { type: 'string' },
      filter: { type: 'string', default: '' },
      layers: { type: 'string', default: 'bench/layers.json' },
      build: { type: 'string' },
      seconds: { type: 'string', default: '2' },
      browser: { type: 'string' },
      startup: { type: 'boolean' },
      rounds: { type: 'string', default: '7' },
      memory: { type: 'boolean' },
      models: { type: 'boolean' },
      threads: { type: 'string' },
      profile: { type: 'boolean' },
      baseline: { type: 'string' },
      rewrites: { type: 'boolean' },
      chart: { type: 'string' },
      json: { type: 'string' },
      help: { type: 'boolean' },
    },
  });
  for (const [option, others] of Object.entries(CLASHES)) {
    const other = option in values && others.find((name) => name in values);
    if (other) throw new RangeError(`--${option} does not go with --${other}`);
  }
  if (!values.models && (values.profile || positionals.length > 0)) {
    throw new RangeError(`${positionals.at(0) ?? '--profile'} needs --models`);
  }
  const seconds = Number(values.seconds);
  if (!(seconds > 0 && seconds < Infinity)) {
    throw new RangeError(`--seconds takes a positive number, not "${values.seconds}"`);
  }
  const browser = BROWSERS.find((name) => name === values.browser);
  if (browser !== values.browser) {
    throw new RangeError(
      `--browser takes ${BROWSERS.join(' or ')}, not "${String(values.browser)}"`,
    );
  }
  const baseline = values.baseline && usersPath(values.baseline);
  if (baseline && !existsSync(resolve(baseline, 'index.js'))) {
    throw new RangeError(`--baseline takes a build's dist/ folder, not "${baseline}"`);
  }
  const usualModes = baseline ? 'nhwc,nchw' : DEFAULT_MODES.join();
  return {
    ...values,
    browser,
    baseline,
    files: positionals.map(usersPath),
    ops: choose('op', values.op, OPS),
    modes: choose('modes', values.modes ?? usualModes, MODE_NAMES),
    rounds: positiveInteger('rounds', values.rounds),
    threads: positiveInteger('threads', values.threads ?? '1'),
    settings: { seconds, build: values.build as Settings['build'] },
  };
}

type Options = ReturnType<typeof readOptions>;

/** The layers and models that the options ask for. A baseline meets some of each. */
function chooseWork({ layers: file, ops, op, filter, memory, models, baseline, files }: Options) {
  const isChosen = (layer: Layer): boolean =>
    !models &&
    ops.includes(layer.op) &&
    label(layer).includes(filter) &&
    (!memory || (layer.op === 'conv' && layer.groups === 1));
  const usualModels = models || (baseline && !op) ? mediaPipeModels() : [];
  const work = {
    layers: readLayers(file).filter(isChosen),
    tiny: baseline ? readLayers('bench/layers-tiny.json').filter(isChosen) : [],
    paths: (files.length > 0 ? files : usualModels).filter((it) => basename(it).includes(filter)),
  };
  if (Object.values(work).flat().length > 0) return work;
  throw new RangeError(
    models ? '--filter matches no model' : `--op and --filter match nothing in ${file}`,
  );
}

async function run(host: Host, options: Options): Promise<object> {
  const { modes, rounds, threads, profile, settings } = options;
  const { layers, tiny, paths } = chooseWork(options);
  const models = paths.length > 0 ? await listModels(host, paths) : [];
  const dist = host.locate(inProject('dist'));
  const baseline = options.baseline && host.locate(options.baseline);
  console.log(host.machine);

  if (options.rewrites) {
    return runRewrites(
      host,
      { ...(baseline && { Baseline: baseline }), 'This build': dist },
      settings,
    );
  }
  if (baseline) {
    return runBaseline(host, { layers, modes, tiny, models }, { ...settings, baseline, dist });
  }
  if (options.models) {
    return options.startup
      ? runModelStartup(host, models, dist, rounds)
      : runModelSuite(host, models, { ...settings, dist, threads, profile });
  }
  if (threads > 1) return runThreadSuite(host, layers, threads, settings);
  if (options.memory) return runWeightMemory(host, layers, settings.build);
  if (options.startup) return runStartup(host, rounds);
  const report = await runSuite(host, layers, modes, settings);
  if (options.chart) writeFileSync(options.chart, chart(report.results, host.machine));
  return report;
}

async function main(): Promise<void> {
  const options = readOptions();
  if (options.help) {
    console.log(USAGE);
    return;
  }
  const host = await (options.browser ? browserHost(options.browser) : nodeHost());
  try {
    const report = { machine: host.machine, ...(await run(host, options)) };
    if (options.json) writeFileSync(options.json, JSON.stringify(report, null, 2));
  } finally {
    await host.close();
  }
}

await main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
