/** Adds a model that checkSupport has passed to a plan. */
import type { Builder, Value } from '../types.ts';
import type { Budget } from './budget.ts';
import { FUSED_ACTIVATIONS } from './element-operators.ts';
import type { FileOperator, Model } from './model.ts';
import { invalid } from './refusals.ts';
import { planShape, Scope } from './scope.ts';
import { Step, type Translation } from './step.ts';
import { fusedActivationOf, TRANSLATIONS } from './support.ts';

function addOperator(scope: Scope, operator: FileOperator): void {
  const translation = TRANSLATIONS[operator.name] as Translation;
  const { inputs, outputs, optionsType, options } = operator;
  if (inputs.length > translation.inputs || outputs.length !== 1) {
    throw new RangeError(`it cannot have ${inputs.length} inputs and ${outputs.length} outputs`);
  }
  if (options.at !== undefined && optionsType !== (translation.optionsType ?? optionsType)) {
    throw new RangeError('it has the options of another operator');
  }
  const step = new Step(scope, operator, FUSED_ACTIVATIONS[fusedActivationOf(operator)]);
  scope.define(outputs[0], translation.add(step));
}

/** Gives the values of the model's outputs. */
export function translate(model: Model, builder: Builder, budget: Budget): Value[] {
  if (model.outputs.length === 0) throw invalid('it has no outputs');
  const scope = new Scope(builder, budget);
  for (const input of model.inputs) {
    budget.check(input.shape);
    scope.define(input, builder.input(planShape(input.shape), { name: input.name() }));
  }
  for (const [index, operator] of model.operators.entries()) {
    try {
      addOperator(scope, operator);
    } catch (error) {
      // The error of an instance from another realm would fail instanceof.
      const { name, message, code } = error as Error & { code?: string };
      if (name !== 'RangeError' || code) throw error;
      throw invalid(`operator ${index} (${operator.name}): ${message}`);
    }
  }
  return model.outputs.map((output) => {
    const value = scope.value(output);
    budget.hold(value.shape);
    return builder.output(value, { name: output.name() });
  });
}
