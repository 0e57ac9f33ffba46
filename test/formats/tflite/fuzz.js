// Feeds the reader damaged files. For a long run: node test/formats/tflite/fuzz.js SEED ROUNDS
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { load } from 'lanewise';
import { compileTflite } from 'lanewise/tflite';
import { mediaPipeModels } from '../../../bench/models/files.js';
import { tfliteFile } from '../../../bench/peers/tflite-file.js';
import { pick, randomStream } from '../../support/random.js';
import { zipOf } from './zip.js';
import { SAMPLES } from './samples/index.js';
import { samples as lstms } from './samples/lstms.js';

const CODES = ['invalid-model', 'unsupported-model', 'out-of-memory'];
// Damage can rename a member, or spoil what depends on open sizes or steering values.
const BLAME_ON_THE_CALLER = /^(member must be|give shapes to|the model cannot take these inputs)/;
// Low, so that every model that is accepted can also be run.
const LIMITS = { maxBytes: 2 ** 26, maxOperations: 2e8 };
// Packed weights and scratch space may be a few times what the tensors are.
const MOST_BYTES = 4 * LIMITS.maxBytes;
const LARGEST_REAL_FILE = 700_000;
const [REAL_SHARE, BUNDLE_SHARE] = [0.005, 0.02];
const GRAPHS = [...SAMPLES, ...lstms].map(({ graph }) => graph);
const MEMBER = 'inner.task/model.tflite';
const EDGES = [
  -(2 ** 31),
  -2,
  -1,
  0,
  127,
  255,
  4097,
  65535,
  65536,
  2 ** 24,
  2 ** 29,
  2 ** 30,
  2 ** 31 - 1,
];

const below = (random, end) => Math.floor(random() * end);

const nearby = (random, number) =>
  pick(random, [number + 1, number - 1, number * 2, below(random, 9), pick(random, EDGES)]);

function damageBytes(random, original) {
  const file = new Uint8Array(original);
  const words = new Int32Array(file.buffer, 0, file.length >> 2);
  /** Offsets, sizes and indices are small numbers, which weights seldom are. */
  function structuralWord() {
    let at = below(random, words.length);
    for (let tries = 0; tries < 200 && Math.abs(words[at]) > file.length; tries++) {
      at = below(random, words.length);
    }
    return at;
  }
  const changes = [
    (at) => (words[at] ^= 1 << below(random, 32)),
    (at) => (words[at] = nearby(random, words[at])),
    (at) => (words[at] = words[structuralWord()]),
    (at) => (file[4 * at + below(random, 4)] = below(random, 256)),
    (at, from = structuralWord()) => words.copyWithin(at, from, from + 4),
  ];
  for (let left = 1 + below(random, 3); left > 0; left--) pick(random, changes)(structuralWord());
  return random() < 0.03 ? file.subarray(0, below(random, file.length)) : file;
}

/** A well-formed file with odd shapes, options and wiring, which gets past the parser. */
function damageGraph(random, { tensors, operators, ...ports }) {
  const graph = {
    ...ports,
    tensors: tensors.map(({ shape, data, ...rest }) => ({
      ...rest,
      shape: [...shape],
      data: data?.slice(),
    })),
    operators: operators.map((each) => ({
      ...each,
      inputs: [...each.inputs],
      options: each.options?.slice(),
    })),
  };
  const lists = [
    ...graph.tensors.flatMap(({ shape, data }) => (data instanceof Int32Array ? [data] : [shape])),
    ...graph.operators.flatMap(({ inputs, options = [] }) => [inputs, options, options]),
  ].filter((list) => list.length > 0);
  // These give an operator operands of the wrong type, and another operator's operands.
  if (random() < 0.1) pick(random, graph.tensors).type = below(random, 11);
  if (random() < 0.1) {
    const { code, optionsType, options } = pick(random, pick(random, GRAPHS).operators);
    Object.assign(pick(random, graph.operators), { code, optionsType, options });
  }
  for (let left = 1 + below(random, 3); left > 0; left--) {
    const list = pick(random, lists);
    const at = below(random, list.length);
    if (random() < 0.1 && Array.isArray(list))
      list.splice(at, 1, ...pick(random, [[], [1, list[at] ?? 1]]));
    else if (typeof list[at] === 'number') list[at] = nearby(random, list[at]);
  }
  return tfliteFile(graph);
}

/** The code of the refusal, or 'ran'. Anything else that happens is thrown. */
function outcomeOf(lw, file, member) {
  let plan;
  try {
    plan = compileTflite(lw, file, { ...LIMITS, member });
    plan.invoke();
    if (lw.bytesInUse > MOST_BYTES) throw new Error(`the plan holds ${lw.bytesInUse} bytes`);
    for (const port of plan.outputs) port.read();
    return 'ran';
  } catch (error) {
    if (CODES.includes(error.code)) return error.code;
    if (BLAME_ON_THE_CALLER.test(error.message)) return 'invalid-model';
    throw error;
  } finally {
    plan?.dispose();
  }
}

/** Gives how often each outcome came up. Round n uses seed + n, so it can be repeated alone. */
export function fuzz(lw, seed, rounds) {
  const realFiles = mediaPipeModels()
    .map((path) => readFileSync(path))
    .filter((file) => file.length < LARGEST_REAL_FILE);
  const smallFiles = GRAPHS.map(tfliteFile);
  const bundle = zipOf({ 'inner.task': zipOf({ 'model.tflite': smallFiles.at(0) }) });
  const counts = Object.fromEntries(['ran', ...CODES].map((outcome) => [outcome, 0]));
  const idleBytes = lw.bytesInUse;
  for (let round = seed; round < seed + rounds; round++) {
    const random = randomStream(round);
    const isBundle = random() < BUNDLE_SHARE;
    const originals = isBundle ? [bundle] : random() < REAL_SHARE ? realFiles : smallFiles;
    const file =
      !isBundle && random() < 0.5
        ? damageGraph(random, pick(random, GRAPHS))
        : damageBytes(random, pick(random, originals));
    try {
      counts[outcomeOf(lw, file, isBundle ? MEMBER : undefined)]++;
      if (lw.bytesInUse !== idleBytes) throw new Error('memory has leaked');
    } catch (cause) {
      throw new Error(`seed ${round}: ${cause.message}`, { cause });
    }
  }
  return counts;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [seed, rounds] = process.argv.slice(2).map(Number);
  if (!Number.isInteger(seed) || !(rounds > 0)) throw new Error('Usage: node fuzz.js SEED ROUNDS');
  console.log(JSON.stringify(fuzz(await load(), seed, rounds)));
}
