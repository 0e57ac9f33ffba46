/** What the reader supports. */
import { MAX_RANK } from '../../exports.ts';
import type { Operators } from './call.ts';
import { DTYPES } from './constants.ts';
import { DETECTION_OPERATORS } from './detection-operators.ts';
import { ELEMENT_OPERATORS } from './element-operators.ts';
import type { FileTensor } from './file.ts';
import { FILTER_OPERATORS } from './filter-operators.ts';
import { INDEX_OPERATORS } from './index-operators.ts';
import { LINE_OPERATORS } from './line-operators.ts';
import { LSTM_OPERATORS } from './lstm-operators.ts';
import { RESIZE_OPERATORS } from './resize-operators.ts';
import { SHAPE_OPERATORS } from './shape-operators.ts';

/** All but IF and composites, which stand for subgraphs. */
export const OPERATORS: Operators = {
  ...ELEMENT_OPERATORS,
  ...FILTER_OPERATORS,
  ...SHAPE_OPERATORS,
  ...INDEX_OPERATORS,
  ...LINE_OPERATORS,
  ...RESIZE_OPERATORS,
  ...LSTM_OPERATORS,
  ...DETECTION_OPERATORS,
};

/** What lanewise lacks for a tensor: a list of one or none. */
export function lacksOf(tensor: FileTensor): string[] {
  const { type, shape } = tensor;
  if (tensor.isQuantized) return [`quantized ${type} tensors`];
  if (!DTYPES[type]) return [`${type} tensors`];
  if (shape.length > MAX_RANK) return [`tensors of rank ${shape.length}`];
  if (tensor.isVariable) return ['variable tensors'];
  return tensor.isExternal ? ['weights in another file'] : [];
}
