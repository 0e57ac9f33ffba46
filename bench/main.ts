import { writeFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { basename, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { BROWSERS } from '../js/web/browsers.js';
import { chart } from './chart.ts';
import { browserHost, nodeHost } from './hosts.ts';
import { OPS, label } from './layer.ts';
import { readLayers } from './layer-file.ts';
import { mediaPipeModels } from './models/files.js';
import { runModelStartup } from './models/startup.ts';
import { DEFAULT_MODES, MODE_NAMES } from './modes.ts';
import type { Lanewise } from './ours.ts';
import { runStartup } from './startup.ts';
import { runWeightMemory } from './weight-memory.ts';

const USAGE = `npm run bench -- [options]
  --op LIST       some of ${OPS.join()}
  --modes LIST    some of ${MODE_NAMES.join()}
  --filter TEXT   only layers or models whose name holds TEXT
  --layers FILE   a JSON list of layers (default bench/layers.json)
  --build NAME    a lanewise build (default: the best for this engine)
  --seconds N     time spent on each layer or model (default 2)
  --browser NAME  run in ${BROWSERS.join(' or ')}, not in Node
  --startup       time each engine from import to first result; in a browser, sizes too
  --rounds N      fresh starts of each engine for --startup (default 7)
  --memory        the memory that each engine keeps for an ungrouped conv's weights, in Node
  --models        race LiteRT.js on MediaPipe's models; with --startup, memory too
  --model FILE    the same on a .tflite file of your own (repeat it for more)
  --threads N     compare N threads with one; for layers, with the peers' threads too
  --profile       for models: list the time of each step
  --chart FILE    draw the layers' resident NHWC ratios as an SVG
  --json FILE     also write every time to FILE`;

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

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      op: { type: 'string' },
      modes: { type: 'string', default: DEFAULT_MODES.join() },
      filter: { type: 'string', default: '' },
      layers: { type: 'string', default: 'bench/layers.json' },
      build: { type: 'string' },
      seconds: { type: 'string', default: '2' },
      browser: { type: 'string' },
      startup: { type: 'boolean' },
      rounds: { type: 'string', default: '7' },
      memory: { type: 'boolean' },
      models: { type: 'boolean' },
      model: { type: 'string', multiple: true, default: [] },
      threads: { type: 'string', default: '1' },
      profile: { type: 'boolean', default: false },
      chart: { type: 'string' },
      json: { type: 'string' },
      help: { type: 'boolean' },
    },
  });
  if (values.help) {
    console.log(USAGE);
    return;
  }
  const ops = choose('op', values.op, OPS);
  const modes = choose('modes', values.modes, MODE_NAMES);
  const seconds = Number(values.seconds);
  if (!(seconds > 0 && seconds < Infinity)) {
    throw new RangeError(`--seconds takes a positive number, not "${values.seconds}"`);
  }
  const layers = readLayers(values.layers).filter(
    (layer) =>
      ops.includes(layer.op) &&
      label(layer).includes(values.filter) &&
      (!values.memory || (layer.op === 'conv' && layer.groups === 1)),
  );
  const ownModels = values.model.map((path) => resolve(process.env.INIT_CWD ?? '', path));
  const allModels = [...(values.models ? mediaPipeModels() : []), ...ownModels];
  const paths = allModels.filter((path) => basename(path).includes(values.filter));
  if (allModels.length > 0) {
    if (paths.length === 0) throw new RangeError('--filter matches no model');
  } else if (layers.length === 0) {
    throw new RangeError(`--op and --filter match nothing in ${values.layers}`);
  }

  const rounds = positiveInteger('rounds', values.rounds);
  const threads = positiveInteger('threads', values.threads);
  if ((threads > 1 || values.profile) && values.startup) {
    throw new RangeError('--threads and --profile do not go with --startup');
  }
  if (values.profile && paths.length === 0) {
    throw new RangeError('--profile needs --models or --model');
  }
  if (values.memory && (values.browser || values.startup || threads > 1 || paths.length > 0)) {
    throw new RangeError('--memory does not go with --browser, --startup, --threads or models');
  }
  const browser = BROWSERS.find((name) => name === values.browser);
  if (browser !== values.browser) {
    throw new RangeError(
      `--browser takes ${BROWSERS.join(' or ')}, not "${String(values.browser)}"`,
    );
  }

  const host = await (browser ? browserHost(browser, paths) : nodeHost());
  try {
    const cpu = cpus().at(0)?.model ?? 'unknown processor';
    const build = values.build as Lanewise['build'] | undefined;
    const { engine } = host;
    let report: unknown;
    if (paths.length > 0) {
      console.log(`${cpu}, ${engine}`);
      const results = await (values.startup
        ? runModelStartup(host, paths, rounds)
        : host.raceModels({ paths, seconds, threads, profile: values.profile, build }));
      report = { machine: { cpu, engine }, results };
    } else if (threads > 1) {
      const cores = availableParallelism();
      report = await host.runThreadSuite({ cpu, engine, layers, seconds, build, threads, cores });
    } else if (values.memory) {
      report = await runWeightMemory(layers, build);
    } else if (values.startup) {
      report = await runStartup(host, cpu, rounds);
    } else {
      const { results } = (report = await host.runSuite({
        cpu,
        engine,
        layers,
        modes,
        seconds,
        build,
      }));
      if (values.chart) writeFileSync(values.chart, chart(results, `${cpu}, ${engine}`));
    }
    if (values.json) writeFileSync(values.json, JSON.stringify(report, null, 2));
  } finally {
    await host.close();
  }
}

await main().catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
});
