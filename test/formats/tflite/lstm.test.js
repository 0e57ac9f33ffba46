import { compileTflite } from 'lanewise/tflite';
import { tfliteFile } from '../../../bench/peers/tflite-file.js';
import { useEveryBuild } from '../../support/builds.js';
import { assertClose } from '../../support/compare.js';
import { randomTensor } from '../../support/random.js';
import { OPERATORS } from './graphs.js';
import { BATCH, INPUTS, samples, STEPS, UNITS } from './samples/lstms.js';

const instances = useEveryBuild();

const sigmoid = (x) => 1 / (1 + Math.exp(-x));
const units = (make) => Array.from({ length: UNITS }, (_, unit) => make(unit));
const rowTimes = (matrix, row, vector) =>
  vector.reduce((sum, value, column) => sum + value * matrix[row * vector.length + column], 0);

/** One sequence's outputs, from a direction's 17 inputs. Gates are input, forget, cell and output. */
function reference(weights, sequence, clip) {
  let [hidden, cell] = [units(() => 0), units(() => 0)];
  return sequence.map((x) => {
    const gate = (index, unit, peephole) =>
      rowTimes(weights[index], unit, x) +
      rowTimes(weights[4 + index], unit, hidden) +
      (weights[peephole]?.[unit] ?? 0) * cell[unit] +
      weights[11 + index][unit];
    cell = units((unit) => {
      const forget = sigmoid(gate(1, unit, 9));
      const admit = weights[0] ? sigmoid(gate(0, unit, 8)) : 1 - forget;
      const next = forget * cell[unit] + admit * Math.tanh(gate(2, unit));
      return clip ? Math.max(-clip, Math.min(next, clip)) : next;
    });
    return (hidden = units((unit) => sigmoid(gate(3, unit, 10)) * Math.tanh(cell[unit])));
  });
}

function expectedOf({ tensors, operators: [{ code, inputs, outputs, options }] }, data) {
  const isBidirectional = code === OPERATORS.BIDIRECTIONAL_SEQUENCE_LSTM[0];
  const isTimeMajor = isBidirectional ? (options[4] ?? 1) : options[3];
  const [clip] = new Float32Array(Int32Array.of(options[1]).buffer);
  const rowOf = (batch, step) => (isTimeMajor ? step * BATCH + batch : batch * STEPS + step);
  const directions = (isBidirectional ? [1, 18] : [1]).map((first, backwards) => {
    const weights = inputs.slice(first, first + 17).map((index) => tensors[index]?.data);
    const steps = [...Array(STEPS).keys()].map((step) => (backwards ? STEPS - 1 - step : step));
    const rows = [];
    for (let batch = 0; batch < BATCH; batch++) {
      const places = steps.map((step) => rowOf(batch, step));
      const sequence = places.map((row) => data.subarray(row * INPUTS, (row + 1) * INPUTS));
      reference(weights, sequence, clip).forEach((row, index) => (rows[places[index]] = row));
    }
    return rows;
  });
  if (outputs.length === directions.length) return directions.map((rows) => rows.flat());
  return [directions[0].flatMap((row, index) => [...row, ...directions[1][index]])];
}

test.each(samples)('$name follows its equations, from zeros in every run', ({ graph }) => {
  for (const lw of instances) {
    const model = compileTflite(lw, tfliteFile(graph));
    for (const seed of [1, 2]) {
      const { data } = randomTensor(model.inputs[0].shape, seed);
      const results = model.run(data);
      expectedOf(graph, data).forEach((values, index) => {
        const { shape } = graph.tensors[graph.outputs[index]];
        assertClose(results[index], { shape, data: values, tolerance: values.map(() => 1e-5) });
      });
    }
    model.dispose();
  }
});
