/** Non-maximum suppression, alone and in the post-processor of SSD detectors. */
import { unsupported } from '../../errors.ts';
import type { Attributes } from '../../plans/attributes.ts';
import type { GraphValue } from '../../plans/graph.ts';
import { cast, reshape, transpose } from '../../plans/shapes.ts';
import { formatShape } from '../../tensors.ts';
import type { Call, Operators } from './call.ts';
import { readFlexNumbers } from './flex-map.ts';

/** The next float32 down, for where TFLite compares with >= and the graph with >. */
const justBelow = (value: number): number =>
  Math.fround(value - Math.max(Math.abs(value) * 6e-8, 2 ** -149));

/** Takes boxes [N, 4] and scores [classes, N]. Gives rows of (0, class, box), and how many count. */
function suppress(call: Call, boxes: GraphValue, scores: GraphValue, attributes: Attributes) {
  const inputs = [boxes, scores].map((x) => reshape(call.graph, x, [1, ...x.shape]));
  return call.graph.applyAll('nonMaxSuppression', inputs, attributes);
}

const columnOf = (call: Call, rows: GraphValue, column: number): GraphValue =>
  reshape(call.graph, call.graph.sliceAlong(rows, 1, column, 1), [rows.shape[0]]);

const padTo = (call: Call, x: GraphValue, sizes: readonly number[]): GraphValue =>
  call.graph.apply('pad', [x], { after: sizes.map((size, axis) => size - x.shape[axis]) });

/** Puts `fill` in all but the first `count` rows. */
function keepFirst(call: Call, x: GraphValue, count: GraphValue, fill = 0): GraphValue {
  const { graph } = call;
  const bounds = [0, 1].map((value) => graph.scalar(value, 'int32'));
  const rows = graph.apply('range', bounds, { count: x.shape[0] });
  const shape = x.shape.map((size, axis) => (axis ? 1 : size));
  return call.compute('where', call.compute('less', reshape(graph, rows, shape), count), x, fill);
}

/** Gives the chosen boxes' indices and scores, padded with zeros, and their number. */
function nonMaxSuppression(call: Call): GraphValue[] {
  if (call.step.has(5) && call.numbers(5, 1)[0] > 0) {
    throw unsupported('NON_MAX_SUPPRESSION_V5 with soft_nms_sigma');
  }
  const [scores, count] = [call.value(1), call.integer(2)];
  const [overlap, beta] = [3, 4].map((position) => call.numbers(position, 1)[0]);
  const oneClass = reshape(call.graph, scores, [1, ...scores.shape]);
  // At a threshold of 0, even boxes that do not touch the best one are suppressed.
  const limits =
    overlap === 0
      ? { count: Math.min(count, 1), beta }
      : { count, alpha: justBelow(overlap), beta };
  const [rows, found] = suppress(call, call.value(), oneClass, limits);
  const chosen = cast(call.graph, columnOf(call, rows, 2), 'int32');
  const chosenScores = keepFirst(call, call.compute('gather', scores, chosen), found);
  return [padTo(call, chosen, [count]), padTo(call, chosenScores, [count]), found];
}

/** The post-processor's options, with NaN for those that have no default. */
const OPTIONS = {
  y_scale: NaN,
  x_scale: NaN,
  h_scale: NaN,
  w_scale: NaN,
  num_classes: NaN,
  max_detections: NaN,
  max_classes_per_detection: NaN,
  nms_iou_threshold: NaN,
  nms_score_threshold: 0,
  use_regular_nms: 0,
  detections_per_class: 100,
};

/** From offsets against anchors, both as (y, x, height, width), to (top, left, bottom, right). */
function decodeBoxes(call: Call): GraphValue {
  const { graph } = call;
  const encodings = graph.sliceAlong(call.value(), 2, 0, 4);
  const anchors = call.value(2);
  const scales = graph.numbers(call.fields.slice(0, 4), 'float32');
  const offsets = call.compute('div', reshape(graph, encodings, anchors.shape), scales);
  const [[shift, growth], [origin, size]] = [offsets, anchors].map((x) =>
    [0, 2].map((start) => graph.sliceAlong(x, 1, start, 2)),
  );
  const centre = call.compute('add', call.compute('mul', shift, size), origin);
  const half = call.compute('mul', call.compute('exp', growth), call.compute('mul', size, 0.5));
  const corners = ['sub', 'add'].map((name) => call.compute(name, centre, half));
  return graph.apply('concat', corners, { axis: 1 });
}

/** Both ways to choose give the anchors [rows], classes and scores [rows, each], and a count. */
type Chooser = (
  call: Call,
  boxes: GraphValue,
  scores: GraphValue,
  most: number,
  each: number,
  thresholds: Attributes,
) => GraphValue[];

/** Suppresses by each box's best score, and gives the `each` best classes of those that are left. */
const chooseByBestClass: Chooser = (call, boxes, scores, most, each, thresholds) => {
  const { graph } = call;
  const best = reshape(graph, graph.apply('reduceMax', [scores], { axes: [1] }), [1, -1]);
  const [rows, found] = suppress(call, boxes, best, { ...thresholds, count: most });
  const anchors = columnOf(call, rows, 2);
  const top = { axis: 1, count: Math.min(each, scores.shape[1]) };
  const [values, classes] = graph.applyAll('topK', [call.compute('gather', scores, anchors)], top);
  return [anchors, classes, values, found];
};

/** Suppresses within each class, to at most `each`, and gives the best of all that are left. */
const chooseInEachClass: Chooser = (call, boxes, scores, most, each, thresholds) => {
  const { graph } = call;
  const byClass = transpose(graph, scores, [1, 0]);
  const [all, found] = suppress(call, boxes, byClass, {
    ...thresholds,
    count: Math.min(each, most),
  });
  const allScores = call.compute('gatherND', byClass, graph.sliceAlong(all, 1, 1, 2));
  const top = { axis: 0, count: Math.min(most, all.shape[0]) };
  const [values, order] = graph.applyAll(
    'topK',
    [keepFirst(call, allScores, found, -Infinity)],
    top,
  );
  const rows = call.compute('gather', all, order);
  return [
    columnOf(call, rows, 2),
    graph.sliceAlong(rows, 1, 1, 1),
    reshape(graph, values, [-1, 1]),
    call.compute('minimum', found, most),
  ];
};

function postProcess(call: Call): GraphValue[] {
  const { graph, fields } = call;
  const missing = Object.keys(OPTIONS).filter((_, index) => !Number.isFinite(fields[index]));
  if (missing.length > 0) throw new RangeError(`its options lack ${missing.join(', ')}`);
  const [classCount, most, perBox, alpha, threshold, isRegular, perClass] = fields.slice(4);
  const [boxes, predictions] = [decodeBoxes(call), call.value(1)];
  const [anchorCount, background] = [boxes.shape[0], predictions.shape[2] - classCount];
  if (predictions.shape.length !== 3 || (background !== 0 && background !== 1)) {
    throw new RangeError(
      `scores ${formatShape(predictions.shape)} do not fit ${classCount} classes`,
    );
  }
  const foreground = graph.sliceAlong(predictions, 2, background, classCount);
  const scores = reshape(graph, foreground, [anchorCount, classCount]);
  const [choose, each] = isRegular ? [chooseInEachClass, perClass] : [chooseByBestClass, perBox];
  const thresholds = { alpha, beta: justBelow(threshold) };
  const [anchors, classes, values, found] = choose(call, boxes, scores, most, each, thresholds);

  const chosen = call.compute('gather', boxes, reshape(graph, anchors, [-1, 1]));
  const repeated = graph.apply('expand', [chosen], { shape: [...values.shape, 4] });
  const slots = isRegular ? [most * perBox, 1] : [most, perBox];
  const lists = [repeated, cast(graph, classes, 'float32'), values].map((x) =>
    reshape(graph, padTo(call, keepFirst(call, x, found), slots), [1, -1, ...x.shape.slice(2)]),
  );
  return [...lists, reshape(graph, cast(graph, found, 'float32'), [1])];
}

export const DETECTION_OPERATORS: Operators = {
  NON_MAX_SUPPRESSION_V4: {
    inputs: 5,
    outputs: 2,
    add: (call) => nonMaxSuppression(call).toSpliced(1, 1),
  },
  NON_MAX_SUPPRESSION_V5: { inputs: 6, outputs: 3, add: nonMaxSuppression },
  'custom operator TFLite_Detection_PostProcess': {
    inputs: 3,
    outputs: 4,
    readFields(bytes) {
      const given = readFlexNumbers(bytes);
      return Object.entries(OPTIONS).map(([name, absent]) => given.get(name) ?? absent);
    },
    add: postProcess,
  },
};
