// The builder's operators on indices, written from their definitions.
import { at, forEachIndex, lineOf, offsetOf, tabulate, upTo } from './tensors.js';

const { max, min } = Math;

const fromStart = (axis, rank) => (axis < 0 ? axis + rank : axis);
export const clamped = (index, size) => min(max(fromStart(index, size), 0), size - 1);
const scalar = (value) => ({ shape: [], dtype: 'int32', data: [value] });

/** Where the gathers read, as a tensor of coordinates. */
const elementSources = (x, indices, axis) =>
  tabulate(indices.shape, x.dtype, (index) =>
    index.with(axis, clamped(at(indices, index), x.shape.at(axis))),
  );

function rowSources(x, indices, batch) {
  const [rows, width] = [indices.shape.slice(0, -1), indices.shape.at(-1)];
  return tabulate([...rows, ...x.shape.slice(batch + width)], x.dtype, (index) => {
    const row = lineOf(indices, [...index.slice(0, rows.length), 0], -1);
    const chosen = row.map((given, axis) => clamped(given, x.shape[batch + axis]));
    return [...index.slice(0, batch), ...chosen, ...index.slice(rows.length)];
  });
}

const read = (x, sources) => ({ ...sources, data: sources.data.map((index) => at(x, index)) });

const REDUCTIONS = {
  none: (_, update) => update,
  add: (a, b) => a + b,
  mul: (a, b) => a * b,
  maximum: max,
  minimum: min,
};

const WRAPS = {
  bool: (value) => Number(value !== 0),
  int8: (value) => (value << 24) >> 24,
  uint8: (value) => value & 255,
};
const wrap = (dtype, value) => WRAPS[dtype]?.(value) ?? value;

function write(x, targets, updates, reduction = 'none') {
  const data = [...x.data];
  targets.data.forEach((index, update) => {
    const offset = offsetOf(x, index);
    data[offset] = wrap(x.dtype, REDUCTIONS[reduction](data[offset], updates.data[update]));
  });
  return { ...x, data };
}

const extreme =
  (best) =>
  (x, { axis = -1, keepDims, last } = {}) => {
    const places = tabulate(x.shape.with(axis, 1), 'int64', (index) => {
      const line = lineOf(x, index, axis);
      const value = best(...line);
      const matches = (each) => each === value || Number.isNaN(each);
      return last ? line.findLastIndex(matches) : line.findIndex(matches);
    });
    return keepDims ? places : { ...places, shape: x.shape.toSpliced(axis, 1) };
  };

/** NaN is the largest. */
const compare = (a, b) => Number.isNaN(a) - Number.isNaN(b) || (a > b) - (a < b);

function overlap(boxes, centred) {
  const [a, b] = boxes.map((box) =>
    [0, 1].map((axis) => {
      const [p, q] = [box[axis], box[axis + 2]];
      return centred ? [p - q / 2, p + q / 2] : [min(p, q), max(p, q)];
    }),
  );
  const area = (sides) => sides.reduce((product, [low, high]) => product * max(high - low, 0), 1);
  const shared = area(a.map(([low, high], axis) => [max(low, b[axis][0]), min(high, b[axis][1])]));
  return shared / (area(a) + area(b) - shared);
}

export const indexReference = {
  gather(x, indices, { axis = 0, batchDims = 0 } = {}) {
    const own = fromStart(axis, x.shape.length);
    const added = indices.shape.slice(batchDims);
    return tabulate(x.shape.toSpliced(own, 1, ...added), x.dtype, (index) => {
      const given = at(indices, [
        ...index.slice(0, batchDims),
        ...index.slice(own, own + added.length),
      ]);
      return at(x, index.toSpliced(own, added.length, clamped(given, x.shape[own])));
    });
  },
  gatherElements: (x, indices, { axis = 0 } = {}) => read(x, elementSources(x, indices, axis)),
  gatherND: (x, indices, { batchDims = 0 } = {}) => read(x, rowSources(x, indices, batchDims)),
  scatterElements: (x, indices, updates, { axis = 0, reduction } = {}) =>
    write(x, elementSources(x, indices, axis), updates, reduction),
  scatterND: (x, indices, updates, { reduction } = {}) =>
    write(x, rowSources(x, indices, 0), updates, reduction),

  oneHot(indices, depth, { axis, off, on }) {
    const own = fromStart(axis, indices.shape.length + 1);
    return tabulate(indices.shape.toSpliced(own, 0, depth), on.dtype, (index) => {
      const isHot = fromStart(at(indices, index.toSpliced(own, 1)), depth) === index[own];
      return (isHot ? on : off).data[0];
    });
  },

  triangular: (x, { upper = true, diagonal = 0 } = {}) =>
    tabulate(x.shape, x.dtype, (index) => {
      const past = index.at(-1) - index.at(-2) - diagonal;
      return (upper ? past >= 0 : past <= 0) ? at(x, index) : 0;
    }),

  arange(start, stop, { step = 1, dtype = 'float32' } = {}) {
    const data = [];
    for (let value = start; step > 0 ? value < stop : value > stop; value += step) data.push(value);
    return { shape: [data.length], dtype, data };
  },

  cumulativeSum: (x, { axis = -1, exclusive = false, reversed } = {}) =>
    tabulate(x.shape, x.dtype, (index) => {
      const [line, place] = [lineOf(x, index, axis), index.at(axis)];
      const terms = reversed ? line.slice(place + exclusive) : line.slice(0, place + !exclusive);
      return wrap(x.dtype, terms.reduce(REDUCTIONS.add, 0));
    }),

  argMax: extreme(max),
  argMin: extreme(min),

  topK(x, k, { axis = -1, smallest } = {}) {
    const orders = tabulate(x.shape.with(axis, 1), 'int64', (index) => {
      const line = lineOf(x, index, axis);
      return upTo(line.length).sort((a, b) => (smallest ? 1 : -1) * compare(line[a], line[b]));
    });
    const indices = tabulate(x.shape.with(axis, k), 'int64', (index) => {
      return at(orders, index.with(axis, 0))[index.at(axis)];
    });
    return [read(x, elementSources(x, indices, axis)), indices];
  },

  nonzero(x) {
    const found = [];
    forEachIndex(x.shape, (index) => at(x, index) !== 0 && found.push(index));
    const shape = [max(x.shape.length, 1), x.data.length];
    const coordinates = tabulate(shape, 'int64', ([axis, entry]) => found[entry]?.[axis] ?? 0);
    return [coordinates, scalar(found.length)];
  },

  nonMaxSuppression(boxes, scores, options = {}) {
    const { maxPerClass = Infinity, iouThreshold = 0.5, scoreThreshold = -Infinity } = options;
    const [batch, classes, count] = scores.shape;
    const rows = [];
    forEachIndex([batch, classes], ([image, kind]) => {
      const line = lineOf(scores, [image, kind, 0], 2);
      const passing = upTo(count).filter((box) => line[box] > scoreThreshold);
      const kept = [];
      for (const box of passing.sort((a, b) => line[b] - line[a])) {
        if (kept.length === maxPerClass) break;
        const own = lineOf(boxes, [image, box, 0], 2);
        if (kept.some((other) => overlap([own, other], options.centred) > iouThreshold)) continue;
        kept.push(own);
        rows.push([image, kind, box]);
      }
    });
    const shape = [batch * classes * min(maxPerClass, count), 3];
    return [
      tabulate(shape, 'int64', ([row, column]) => rows[row]?.[column] ?? 0),
      scalar(rows.length),
    ];
  },
};
