/** What the reader supports. */
import { MAX_RANK } from '../../exports.ts';
import type { Operators } from './call.ts';
import { DTYPES } from './constants.ts';
import { ELEMENT_OPERATORS } from './element-operators.ts';
import type { FileTensor } from './file.ts';
import { FILTER_OPERATORS } from './filter-operators.ts';
import { SHAPE_OPERATORS } from './shape-operators.ts';

export const OPERATORS: Operators = {
  ...ELEMENT_OPERATORS,
  ...FILTER_OPERATORS,
  ...SHAPE_OPERATORS,
};

/** What lanewise lacks for a tensor: a list of one or none. */
export function lacksOf(tensor: FileTensor, isWeights: boolean): string[] {
  const { type, shape } = tensor;
  if (isWeights ? !DTYPES[type] : type !== 'FLOAT32') return [`${type} tensors`];
  if (shape.length > MAX_RANK) return [`tensors of rank ${shape.length}`];
  if (shape.includes(0) && type.startsWith('FLOAT')) return ['tensors without elements'];
  if (tensor.isVariable) return ['variable tensors'];
  return tensor.isExternal ? ['weights in another file'] : [];
}
