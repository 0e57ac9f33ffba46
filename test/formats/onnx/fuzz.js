// Feeds the reader damaged files. For a long run: node test/formats/onnx/fuzz.js SEED ROUNDS
import { readFileSync } from 'node:fs';
import { compileOnnx } from 'lanewise/onnx';
import { inProject } from '../../../js/scripts/paths.js';
import { pick } from '../../support/random.js';
import { below, fuzz, LIMITS, nearby } from '../fuzzing.js';
import { bytesOf, encode, ModelProto, onnxFile } from './files.js';
import { SAMPLES } from './samples.js';

const EXPORTED_SHARE = 0.05;
const FLOATS = [0, -1, 1e-30, 1e-6, 0.3, 1e6, 1e30, Infinity, NaN];
const [FLOAT, INT64] = [1, 7];
const OPERATORS = [...new Set(SAMPLES.map(({ nodes }) => nodes[0].opType).filter(Boolean))];

/** With its open sizes set, so that it is planned at once. */
function exported(name) {
  const model = ModelProto.decode(
    readFileSync(inProject(`test/formats/onnx/exported/${name}.onnx`)),
  );
  const { shape } = model.graph.input[0].type.tensorType;
  const sizeOf = (axis) => (axis === 0 ? 1 : name.startsWith('listener') ? 32 : 8);
  shape.dim = shape.dim.map((dim, axis) => (dim.dimParam ? { dimValue: sizeOf(axis) } : dim));
  return encode(model);
}

const SMALL_FILES = SAMPLES.map(onnxFile);
const EXPORTED_FILES = [
  'segmenter-script',
  'encoder-functions',
  'encoder-dynamo',
  'listener-script',
  'detector-script',
  'classifier-keras',
].map(exported);

function damageBytes(random, original) {
  const file = new Uint8Array(original);
  const changes = [
    (at) => (file[at] ^= 1 << below(random, 8)),
    (at) => (file[at] = nearby(random, file[at])),
    (at, from = below(random, file.length)) => file.copyWithin(at, from, from + 4),
  ];
  for (let left = 1 + below(random, 3); left > 0; left--)
    pick(random, changes)(below(random, file.length));
  return random() < 0.03 ? file.subarray(0, below(random, file.length)) : file;
}

/** Each gives ways to change a part of a decoded file. */
function listChanges(random, list, change) {
  if (list.length === 0) return [];
  const at = below(random, list.length);
  const replace = () => (list[at] = change(list[at]));
  return [
    replace,
    replace,
    replace,
    () =>
      list.splice(
        at,
        1,
        ...pick(random, [[], [list[at] ?? list[0], list[0]]]).filter((item) => item !== undefined),
      ),
  ];
}

function tensorChanges(random, tensor) {
  const { dataType, rawData } = tensor;
  if (rawData.length === 0 || ![FLOAT, INT64].includes(dataType)) return [];
  const values = new (dataType === FLOAT ? Float32Array : BigInt64Array)(
    new Uint8Array(rawData).buffer,
  );
  const at = below(random, values.length);
  function changeValue() {
    values[at] =
      dataType === FLOAT ? pick(random, FLOATS) : BigInt(nearby(random, Number(values[at])));
    tensor.rawData = bytesOf(values);
  }
  return [
    changeValue,
    changeValue,
    changeValue,
    () => tensor.dims.reverse(),
    () => tensor.dims.push(1),
  ];
}

function nodeChanges(random, node, names) {
  const near = (number) => nearby(random, Number(number));
  return [
    () => (node.opType = pick(random, OPERATORS)),
    ...listChanges(random, node.input, () => pick(random, names)).slice(2),
    ...node.attribute.flatMap((attribute) => [
      () => Object.assign(attribute, { i: near(attribute.i), f: pick(random, FLOATS) }),
      ...listChanges(random, attribute.ints, near),
      ...(attribute.t ? tensorChanges(random, attribute.t) : []),
      ...(attribute.g?.node ?? []).flatMap((inner) => nodeChanges(random, inner, names)),
    ]),
  ];
}

/** A well-formed file with odd shapes, values, attributes and wiring, which gets past the parser. */
function damageGraph(random, original) {
  const model = ModelProto.decode(original);
  const { node, input, initializer } = model.graph;
  const nodes = [...node, ...model.functions.flatMap((body) => body.node)];
  const names = ['', ...nodes.flatMap((each) => each.input)];
  const changes = [
    ...nodes.flatMap((each) => nodeChanges(random, each, names)),
    ...initializer.flatMap((tensor) => tensorChanges(random, tensor)),
    ...input.flatMap(({ type: { tensorType } }) => [
      () => (tensorType.elemType = pick(random, [1, 2, 3, 6, 7, 9, 10])),
      ...listChanges(random, tensorType.shape.dim, (dim) => ({
        dimValue: nearby(random, Number(dim?.dimValue ?? 1)),
      })),
    ]),
  ];
  for (let left = 1 + below(random, 3); left > 0; left--) pick(random, changes)();
  return encode(model);
}

await fuzz((lw, random) => {
  const original = pick(random, random() < EXPORTED_SHARE ? EXPORTED_FILES : SMALL_FILES);
  const damage = random() < 0.7 ? damageGraph : damageBytes;
  return compileOnnx(lw, damage(random, original), LIMITS);
});
