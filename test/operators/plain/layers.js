// The builder's sampling, norms and recurrent layers in float64, written from their definitions.
import { clamped } from './indices.js';
import { at, forEachIndex, lineOf, sumOf, tabulate, upTo } from './tensors.js';

const { abs, exp, floor, max, min, round, sqrt, tanh } = Math;

const channelAxis = (layout) => (layout === 'nchw' ? 1 : -1);

function cubic(distance) {
  const [a, x] = [-0.75, abs(distance)];
  return x <= 1 ? (a + 2) * x ** 3 - (a + 3) * x ** 2 + 1 : a * (x ** 3 - 5 * x ** 2 + 8 * x - 4);
}

/** The cells and weights along one axis. */
function tapsAt(coordinate, size, { mode = 'bilinear', border = 'zero', corners }) {
  const [low, high] = corners === 'align' ? [0, size - 1] : [-0.5, size - 0.5];
  const place = low + ((coordinate + 1) / 2) * (high - low);
  const around = (offsets, weight) =>
    offsets.map((offset) => [floor(place) + offset, weight(place - floor(place) - offset)]);
  const taps = {
    nearest: [[abs(place % 1) === 0.5 ? 2 * round(place / 2) : round(place), 1]],
    bilinear: around([0, 1], (distance) => 1 - abs(distance)),
    bicubic: around([-1, 0, 1, 2], cubic),
  }[mode];
  if (border === 'zero') return taps.filter(([cell]) => cell >= 0 && cell < size);
  return taps.map(([cell, weight]) => {
    while (border === 'reflect' && size > 1 && (cell < low || cell > high)) {
      cell = 2 * (cell < low ? low : high) - cell;
    }
    return [min(max(cell, 0), size - 1), weight];
  });
}

const sigmoid = (x) => 1 / (1 + exp(-x));

/** Each gives the states after a step. `from(gate, state)` is R's part, and `given(gate)` W's. */
const STEPS = {
  lstm([h, c], { given, from, bound, peephole }, { coupleGates }) {
    const gate = (index, cell) =>
      from(index, h).map((sum, u) =>
        bound(sum + given(index, u) + (cell ? peephole(index, u) * cell[u] : 0)),
      );
    const [input, forget] = [gate(0, c).map(sigmoid), gate(2, c).map(sigmoid)];
    const cell = gate(3).map(
      (sum, u) => (coupleGates ? 1 - input[u] : forget[u]) * c[u] + input[u] * tanh(sum),
    );
    return [gate(1, cell).map((sum, u) => sigmoid(sum) * tanh(cell[u])), cell];
  },
  gru([h], { given, from, bound }, { resetAfter = true }) {
    const [update, reset] = [0, 1].map((gate) =>
      from(gate, h).map((sum, u) => sigmoid(bound(sum + given(gate, u)))),
    );
    const scaled = (vector) => vector.map((value, u) => value * reset[u]);
    const sums = resetAfter ? scaled(from(2, h)) : from(2, scaled(h));
    return [
      sums.map((sum, u) => (1 - update[u]) * tanh(bound(sum + given(2, u))) + update[u] * h[u]),
    ];
  },
};

const recurrent =
  (kind) =>
  (x, w, r, options = {}) => {
    const [[steps, batch, width], [directions, rows, units]] = [x.shape, r.shape];
    const { bias, recurrentBias, peepholeWeight, lengths, clip = Infinity } = options;
    const optional = (tensor, ...index) => (tensor ? at(tensor, index) : 0);
    const dot = (weights, row, vector) => {
      let sum = 0;
      for (let i = 0; i < vector.length; i++)
        sum += weights.data[row * vector.length + i] * vector[i];
      return sum;
    };
    const secondBias = (d, row) =>
      bias?.shape[1] > rows ? at(bias, [d, rows + row]) : optional(recurrentBias, d, row);
    const starts = [options.initialHiddenState, options.initialCellState];
    const runs = tabulate([directions, batch], x.dtype, ([d, b]) => {
      let states = starts.map((start) => upTo(units).map((u) => optional(start, d, b, u)));
      const order = upTo(lengths ? min(max(lengths.data[b], 0), steps) : steps);
      if (lengths && order.length === 0) states = states.map((state) => state.fill(0));
      const outputs = [];
      for (const t of (directions === 2 ? d : options.reversed) ? order.reverse() : order) {
        const input = upTo(width).map((i) => at(x, [t, b, i]));
        const parts = {
          given: (gate, u) =>
            dot(w, d * rows + gate * units + u, input) + optional(bias, d, gate * units + u),
          from: (gate, state) =>
            upTo(units).map(
              (u) => dot(r, d * rows + gate * units + u, state) + secondBias(d, gate * units + u),
            ),
          peephole: (gate, u) => optional(peepholeWeight, d, gate * units + u),
          bound: (sum) => min(max(sum, -clip), clip),
        };
        states = STEPS[kind](states, parts, options);
        outputs[t] = states[0];
      }
      return { outputs, states };
    });
    return [
      tabulate([steps, directions, batch, units], x.dtype, ([t, d, b, u]) => {
        return at(runs, [d, b]).outputs[t]?.[u] ?? 0;
      }),
      ...upTo(kind === 'lstm' ? 2 : 1).map((state) =>
        tabulate(
          [directions, batch, units],
          x.dtype,
          ([d, b, u]) => at(runs, [d, b]).states[state][u],
        ),
      ),
    ];
  };

function normalised(x, { scale, bias, epsilon = 1e-5, layout }, statisticsOf) {
  return tabulate(x.shape, x.dtype, (index) => {
    const channel = index.at(channelAxis(layout));
    const [mean, variance] = statisticsOf(channel, index[0]);
    const plain = (at(x, index) - mean) / sqrt(variance + epsilon);
    return plain * (scale?.data[channel] ?? 1) + (bias?.data[channel] ?? 0);
  });
}

export const layerReference = {
  resample: (x, indices, weights, { axis = -1 } = {}) =>
    tabulate(x.shape.with(axis, indices.shape[0]), x.dtype, (index) =>
      sumOf(indices.shape[1], (tap) => {
        const [cell, weight] = [indices, weights].map((taps) => at(taps, [index.at(axis), tap]));
        return weight && weight * at(x, index.with(axis, clamped(cell, x.shape.at(axis))));
      }),
    ),

  gridSample(x, grid, options = {}) {
    const first = options.layout === 'nchw' ? 2 : 1;
    return tabulate(x.shape.toSpliced(first, 2, ...grid.shape.slice(1, 3)), x.dtype, (index) => {
      const [column, row] = lineOf(grid, [index[0], index[first], index[first + 1], 0], 3);
      let sum = 0;
      for (const [y, rowWeight] of tapsAt(row, x.shape[first], options)) {
        for (const [cell, weight] of tapsAt(column, x.shape[first + 1], options)) {
          sum += rowWeight * weight * at(x, index.toSpliced(first, 2, y, cell));
        }
      }
      return sum;
    });
  },

  localResponseNorm: (x, { size, alpha = 1e-4, beta = 0.75, bias = 1, layout }) =>
    tabulate(x.shape, x.dtype, (index) => {
      const line = lineOf(x, index, channelAxis(layout));
      const first = index.at(channelAxis(layout)) - floor((size - 1) / 2);
      const squares = sumOf(size, (tap) => (line[first + tap] ?? 0) ** 2);
      return at(x, index) / (bias + (alpha / size) * squares) ** beta;
    }),

  batchNorm: (x, mean, variance, options = {}) =>
    normalised(x, options, (channel) => [mean.data[channel], variance.data[channel]]),

  instanceNorm: (x, options = {}) =>
    normalised(x, options, (channel, image) => {
      const values = [];
      forEachIndex(x.shape, (index) => {
        const isOwn = index[0] === image && index.at(channelAxis(options.layout)) === channel;
        if (isOwn) values.push(at(x, index));
      });
      const meanOf = (term) => sumOf(values.length, (i) => term(values[i])) / values.length;
      const mean = meanOf((value) => value);
      return [mean, meanOf((value) => (value - mean) ** 2)];
    }),

  lstm: recurrent('lstm'),
  gru: recurrent('gru'),
};
