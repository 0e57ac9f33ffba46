// Non-maximum suppression and the post-processor of SSD detectors.
import { encode } from 'flatbuffers/js/flexbuffers.js';
import { randomTensor } from '../../../support/random.js';
import { customOp, input, ints, op, scalar, several, TYPES } from '../graphs.js';
import { sampleList } from './list.js';

const { samples, add } = sampleList();
export { samples };

const COUNT = { shape: [], type: TYPES.INT32 };

export function suppression({
  most,
  overlap = 0.2,
  score = 1,
  sigma,
  boxes = input(40, 4),
  scores = input(40),
}) {
  const operands = [boxes, scores, ints([most], []), scalar(overlap), scalar(score)];
  const indices = { shape: [most], type: TYPES.INT32 };
  return sigma === undefined
    ? several(op('NON_MAX_SUPPRESSION_V4', operands), indices, COUNT)
    : several(op('NON_MAX_SUPPRESSION_V5', [...operands, scalar(sigma)]), indices, [most], COUNT);
}

for (const most of [4, 30, 50]) {
  add(`NON_MAX_SUPPRESSION_V4 of at most ${most}`, ...suppression({ most }));
  add(`NON_MAX_SUPPRESSION_V5 of at most ${most}`, ...suppression({ most, sigma: 0 }));
}
add('NON_MAX_SUPPRESSION_V4 with a threshold of 0', ...suppression({ most: 4, overlap: 0 }));
const halfCovered = { shape: [2, 4], data: Float32Array.of(0, 0, 1, 2, 0, 0, 1, 1) };
add(
  'NON_MAX_SUPPRESSION_V5 with an overlap at the threshold',
  ...suppression({
    most: 2,
    overlap: 0.5,
    score: -9,
    sigma: 0,
    boxes: halfCovered,
    scores: input(2),
  }).slice(1),
);

const [ANCHORS, CLASSES] = [60, 4];
const anchors = randomTensor([ANCHORS, 4], 1, 1.5);

export function postProcessor(given, { columns = CLASSES + 1, codes = 4, scores } = {}) {
  const options = {
    max_detections: 12,
    max_classes_per_detection: 1,
    nms_score_threshold: 2.5,
    // The encoder garbles floats in a map that also has a double, such as 0.3.
    nms_iou_threshold: 0.125,
    num_classes: CLASSES,
    ...{ y_scale: 10, x_scale: 7.5, h_scale: 20.5, w_scale: 15.25 },
    ...given,
  };
  const operands = [input(1, ANCHORS, codes), scores ?? input(1, ANCHORS, columns), anchors];
  const list = [1, options.max_detections * options.max_classes_per_detection];
  const result = customOp('TFLite_Detection_PostProcess', operands, [], encode(options));
  return several(result, [...list, 4], list, list, [1]);
}

const regular = { use_regular_nms: true };
const wholeScores = () => op('FLOOR', [input(1, ANCHORS, CLASSES)], [1, ANCHORS, CLASSES]);
for (const [detail, ...description] of [
  ['by the best class', {}],
  ['with two classes for each box', { max_classes_per_detection: 2 }],
  ['with key points and no background', {}, { columns: CLASSES, codes: 6 }],
  [
    'with ties, at the threshold',
    { nms_score_threshold: 7, max_detections: 8 },
    { scores: wholeScores() },
  ],
  ['in each class', regular],
  ['with few in each class', { ...regular, detections_per_class: 2 }],
  ['in each class, with room to spare', { ...regular, max_detections: 300 }],
  [
    'in each class, with ties',
    { ...regular, nms_score_threshold: 7, max_detections: 30 },
    { scores: wholeScores() },
  ],
]) {
  add(`TFLite_Detection_PostProcess ${detail}`, ...postProcessor(...description));
}
