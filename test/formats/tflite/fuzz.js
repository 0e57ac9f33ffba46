// Feeds the reader damaged files. For a long run: node test/formats/tflite/fuzz.js SEED ROUNDS
import { readFileSync } from 'node:fs';
import { compileTflite } from 'lanewise/tflite';
import { mediaPipeModels } from '../../../bench/models/files.js';
import { tfliteFile } from '../../../bench/peers/tflite-file.js';
import { pick } from '../../support/random.js';
import { below, fuzz, LIMITS, nearby } from '../fuzzing.js';
import { zipOf } from './zip.js';
import { SAMPLES } from './samples/index.js';
import { samples as lstms } from './samples/lstms.js';

const LARGEST_REAL_FILE = 700_000;
const [REAL_SHARE, BUNDLE_SHARE] = [0.005, 0.02];
const GRAPHS = [...SAMPLES, ...lstms].map(({ graph }) => graph);
const MEMBER = 'inner.task/model.tflite';
const REAL_FILES = mediaPipeModels()
  .map((path) => readFileSync(path))
  .filter((file) => file.length < LARGEST_REAL_FILE);
const SMALL_FILES = GRAPHS.map(tfliteFile);
const BUNDLE = zipOf({ 'inner.task': zipOf({ 'model.tflite': SMALL_FILES.at(0) }) });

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

await fuzz((lw, random) => {
  const isBundle = random() < BUNDLE_SHARE;
  const originals = isBundle ? [BUNDLE] : random() < REAL_SHARE ? REAL_FILES : SMALL_FILES;
  const file =
    !isBundle && random() < 0.5
      ? damageGraph(random, pick(random, GRAPHS))
      : damageBytes(random, pick(random, originals));
  return compileTflite(lw, file, { ...LIMITS, member: isBundle ? MEMBER : undefined });
});
