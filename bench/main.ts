import { readFileSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { BROWSERS } from '../js/web/browsers.js';
import { browserHost, nodeHost } from './hosts.ts';
import { label, parseLayer, type Layer } from './layer.ts';
import { MODE_NAMES } from './modes.ts';
import { BENCHED_OPS, type Lanewise } from './ours.ts';
import { runStartup } from './startup.ts';

const USAGE = `npm run bench -- [options]
  --op LIST       some of ${BENCHED_OPS.join()}
  --modes LIST    some of ${MODE_NAMES.join()}
  --filter TEXT   only layers whose label holds TEXT
  --layers FILE   a JSON list of layers (default bench/layers.json)
  --build NAME    a lanewise build (default: the best for this engine)
  --seconds N     time spent on each layer (default 2)
  --browser NAME  run in ${BROWSERS.join(' or ')}, not in Node
  --startup       time each engine from import to first result; in a browser, sizes too
  --rounds N      fresh starts of each engine for --startup (default 7)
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

async function main(): Promise<void> {
  const { values } = parseArgs({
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
      json: { type: 'string' },
      help: { type: 'boolean' },
    },
  });
  if (values.help) {
    console.log(USAGE);
    return;
  }
  const ops = choose('op', values.op, BENCHED_OPS);
  const modes = choose('modes', values.modes, MODE_NAMES);
  const seconds = Number(values.seconds);
  if (!(seconds > 0 && seconds < Infinity)) {
    throw new RangeError(`--seconds takes a positive number, not "${values.seconds}"`);
  }
  const layers = (JSON.parse(readFileSync(values.layers, 'utf8')) as Partial<Layer>[])
    .map(parseLayer)
    .filter((layer) => ops.includes(layer.op) && label(layer).includes(values.filter));
  if (layers.length === 0)
    throw new RangeError(`--op and --filter match nothing in ${values.layers}`);

  const rounds = Number(values.rounds);
  if (!Number.isInteger(rounds) || rounds < 1) {
    throw new RangeError(`--rounds takes a positive integer, not "${values.rounds}"`);
  }
  const browser = BROWSERS.find((name) => name === values.browser);
  if (browser !== values.browser) {
    throw new RangeError(
      `--browser takes ${BROWSERS.join(' or ')}, not "${String(values.browser)}"`,
    );
  }

  const host = await (browser ? browserHost(browser) : nodeHost());
  try {
    const cpu = cpus().at(0)?.model ?? 'unknown processor';
    const build = values.build as Lanewise['build'] | undefined;
    const report = await (values.startup
      ? runStartup(host, cpu, rounds)
      : host.runSuite({ cpu, engine: host.engine, layers, modes, seconds, build }));
    if (values.json) writeFileSync(values.json, JSON.stringify(report, null, 2));
  } finally {
    await host.close();
  }
}

await main().catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
});
