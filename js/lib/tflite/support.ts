/** What the reader supports, and the search of a model for everything else. */
import { isConstant, WIDTHS } from './constants.ts';
import { ELEMENT_OPERATORS, FUSED_ACTIVATIONS } from './element-operators.ts';
import { FILTER_OPERATORS } from './filter-operators.ts';
import type { FileOperator, FileTensor, Model } from './model.ts';
import { activationName } from './names.ts';
import { unsupported } from './refusals.ts';
import { SHAPE_OPERATORS } from './shape-operators.ts';
import type { Translations } from './step.ts';

export const TRANSLATIONS: Translations = {
  ...ELEMENT_OPERATORS,
  ...FILTER_OPERATORS,
  ...SHAPE_OPERATORS,
};

const HIGHEST_RANK = 6;

export function fusedActivationOf({ name, optionsType, options }: FileOperator): string {
  const { activationSlot, optionsType: expected } = TRANSLATIONS[name] ?? {};
  const hasOne = activationSlot !== undefined && optionsType === expected;
  return activationName(hasOne ? options.byte(activationSlot) : 0);
}

function lackFor(tensor: FileTensor, isWeights: boolean): string | undefined {
  const { type, shape } = tensor;
  if (isWeights ? !WIDTHS[type] : type !== 'FLOAT32') return `${type} tensors`;
  if (shape.length > HIGHEST_RANK) return `tensors of rank ${shape.length}`;
  if (shape.includes(0) && type.startsWith('FLOAT')) return 'tensors without elements';
  if (tensor.isVariable) return 'variable tensors';
  return tensor.isExternal ? 'weights in another file' : undefined;
}

/** Names all that is lacking at once, so that nobody has to find it out one refusal at a time. */
export function checkSupport({ inputs, outputs, operators }: Model): void {
  const lacks = new Set<string | undefined>();
  const densified = new Set<FileTensor>();
  for (const operator of operators) {
    const activation = fusedActivationOf(operator);
    if (!TRANSLATIONS[operator.name]) lacks.add(operator.name);
    if (!(activation in FUSED_ACTIVATIONS)) lacks.add(`${operator.name} with fused ${activation}`);
    if (operator.name === 'DENSIFY') densified.add(operator.outputs[0]);
  }
  for (const operator of operators) {
    for (const tensor of [...operator.inputs, ...operator.outputs]) {
      if (tensor) lacks.add(lackFor(tensor, isConstant(tensor) || densified.has(tensor)));
    }
  }
  for (const port of [...inputs, ...outputs]) lacks.add(lackFor(port, false));
  lacks.delete(undefined);
  if (lacks.size > 0) throw unsupported([...lacks].join(', '));
}
