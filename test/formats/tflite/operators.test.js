import { readFileSync } from 'node:fs';
import { compileTflite } from 'lanewise/tflite';
import {
  bytesOf,
  modelTable,
  serialize,
  table,
  tfliteFile,
} from '../../../bench/peers/tflite-file.js';
import { inProject } from '../../../js/scripts/paths.js';
import { useEveryBuild } from '../../support/builds.js';
import { randomTensor } from '../../support/random.js';
import {
  densified,
  densifiedHalves,
  floats,
  graphOf,
  halves,
  input,
  NONE,
  op,
  OPERATORS,
  RELU,
  RELU6,
  SAME,
  sparse,
  TANH,
  TYPES,
  VALID,
} from './graphs.js';
import { useLitert } from './litert.js';
import { SAMPLES } from './samples/index.js';
import { samples as lstms } from './samples/lstms.js';

const instances = useEveryBuild();
const expectLikeLitert = useLitert(instances);

// Wide enough to reach both ends of every activation.
const noise = (ports) =>
  ports.map(({ shape }, index) => randomTensor(shape, index + 1).data.map((value) => 8 * value));

test.each(SAMPLES)('$name matches LiteRT', ({ graph }) =>
  expectLikeLitert(
    tfliteFile(graph),
    (ports) => [noise(ports)],
    () => 1e-5,
  ),
);

test('the manual lists just the operators that have a sample', () => {
  const [table] = readFileSync(inProject('docs/tflite.md'), 'utf8').match(/^\| Kind[^]*?\n\n/m);
  const listed = table.match(/(?<=`)\w+(?=`)/g);
  const nameOf = ({ code, customName }) =>
    customName ?? Object.keys(OPERATORS).find((name) => OPERATORS[name][0] === code);
  const sampled = [...SAMPLES, ...lstms].flatMap(({ graph }) => graph.operators.map(nameOf));
  expect(listed.sort()).toEqual([...new Set(sampled)].sort());
});

test('CONV_2D beside a huge pixel matches LiteRT', () => {
  const average = { shape: [8, 3, 3, 16], data: new Float32Array(8 * 144).fill(1 / 144) };
  const bias = { shape: [8], data: new Float32Array(8) };
  // RELU6 hides the huge outputs, which would otherwise set the tolerance.
  const conv = op(
    'CONV_2D',
    [input(1, 24, 24, 16), average, bias],
    [1, 24, 24, 8],
    [SAME, 1, 1, RELU6],
  );
  const pixel = (3 * 24 + 3) * 16;
  const onesWith = (huge) => [new Float32Array(24 * 24 * 16).fill(1).fill(huge, pixel, pixel + 16)];
  return expectLikeLitert(
    tfliteFile(graphOf(conv)),
    () => [1e6, -1e9, 65535].map(onesWith),
    () => 1e-5,
  );
});

function resultOf(file) {
  const plan = compileTflite(instances[0], file);
  const [{ data }] = plan.run(...noise(plan.inputs));
  plan.dispose();
  return [...data];
}

const resultOfGraph = (result) => resultOf(tfliteFile(graphOf(result)));

describe('what LiteRT has no answer for equals its longer form:', () => {
  test('CONCATENATION with a fused activation', () => {
    const joined = (fused) => op('CONCATENATION', [input(2, 3), input(2, 4)], [2, 7], [1, fused]);
    expect(resultOfGraph(joined(RELU))).toEqual(resultOfGraph(op('RELU', [joined(NONE)], [2, 7])));
  });

  test.each([
    ['CONV_2D', [input(1, 3, 4, 2), floats(5, 1, 1, 2), floats(5)], [SAME, 1, 1]],
    ['FULLY_CONNECTED', [input(3, 4), floats(5, 4), floats(5)], []],
    ['MUL', [input(3, 4), floats(4)], []],
  ])('%s with fused TANH', (name, operands, options) => {
    const fused = (activation) => op(name, operands, [], [...options, activation]);
    expect(resultOfGraph(fused(TANH))).toEqual(resultOfGraph(op('TANH', [fused(NONE)], [])));
  });

  test('a constant of FLOAT64', () => {
    const doubles = { shape: [2], type: TYPES.FLOAT64, data: Float64Array.of(0.1, -3) };
    const singles = { shape: [2], data: Float32Array.from(doubles.data) };
    const scaled = (scale) => op('MUL', [input(2), op('CAST', [scale], [2])], [2], [NONE]);
    expect(resultOfGraph(scaled(doubles))).toEqual(resultOfGraph(scaled(singles)));
  });

  test('FULLY_CONNECTED with sparse weights, as halves or without DENSIFY', () => {
    const weights = sparse([8, 12], { order: [0, 1], compressed: [1] });
    // Eighths are exact as halves.
    weights.data = weights.data.map((weight) => Math.round(8 * weight) / 8);
    const dense = (filter) => op('FULLY_CONNECTED', [input(3, 12), filter, floats(8)], [3, 8], []);
    const expected = resultOfGraph(dense(densified(weights)));
    expect(resultOfGraph(dense(weights))).toEqual(expected);
    expect(resultOfGraph(dense(densifiedHalves(weights)))).toEqual(expected);
  });

  test('CONV_2D without a bias', () => {
    const conv = (...bias) =>
      op('CONV_2D', [input(1, 3, 4, 2), floats(5, 2, 2, 2), ...bias], [1, 2, 3, 5], [VALID, 1, 1]);
    const expected = resultOfGraph(conv({ shape: [5], data: new Float32Array(5) }));
    expect(resultOfGraph(conv())).toEqual(expected);
    expect(resultOfGraph(conv(null))).toEqual(expected);
  });
});

describe('the same model is read', () => {
  const bias = floats(4);
  const graph = graphOf(op('FULLY_CONNECTED', [input(2, 6), halves(4, 6), bias], [2, 4], [NONE]));
  const file = tfliteFile(graph);

  function copiedInto(buffer, offset) {
    const view = new Uint8Array(buffer, offset, file.length);
    view.set(file);
    return view;
  }

  function withBiasAfterTheTables() {
    const [model, offset] = [modelTable(graph), 2048];
    const buffer = graph.tensors.findIndex(({ data }) => data === bias.data) + 1;
    model.fields[4][buffer] = table(undefined, BigInt(offset), BigInt(bias.data.byteLength));
    const longer = new Uint8Array(offset + bias.data.byteLength);
    longer.set(serialize(model));
    longer.set(bytesOf(bias.data), offset);
    return longer;
  }

  function withCodeIn(slot) {
    const model = modelTable(graph);
    for (const code of model.fields[1]) code.fields[3 - slot] = undefined;
    return serialize(model);
  }

  function withOutput(fields) {
    const tensors = graph.tensors.with(-1, { ...graph.tensors.at(-1), ...fields });
    return tfliteFile({ ...graph, tensors });
  }

  test.each([
    ['from an ArrayBuffer', () => file.slice().buffer],
    ['from a Buffer', () => Buffer.from(file)],
    ['from a DataView', () => new DataView(file.buffer, file.byteOffset, file.length)],
    ['from an odd address', () => copiedInto(new ArrayBuffer(file.length + 9), 1)],
    ['from shared memory', () => copiedInto(new SharedArrayBuffer(file.length), 0).buffer],
    ['with weights after the tables', withBiasAfterTheTables],
    ['with only the old operator codes', () => withCodeIn(0)],
    ['with only the new operator codes', () => withCodeIn(3)],
    ['with no shape for its result', () => withOutput({ shape: [] })],
    [
      'with an open size in its result',
      () => withOutput({ shape: [1, 4], more: [undefined, 0, undefined, Int32Array.of(-1, 4)] }),
    ],
  ])('%s', (_, variant) => expect(resultOf(variant())).toEqual(resultOf(file)));

  test('without changing its bytes or needing them afterwards', () => {
    const bytes = file.slice();
    const plan = compileTflite(instances[0], bytes);
    expect(bytes).toEqual(file);
    bytes.fill(0xff);
    expect([...plan.run(...noise(plan.inputs))[0].data]).toEqual(resultOf(file));
  });
});
