import type { Lanewise, Plan } from 'lanewise';
import { compileTflite } from 'lanewise/tflite';
import type { Floats } from '../problem.ts';
import type { LoadedModel } from './engine.ts';

export function ourModel(lw: Lanewise, file: Uint8Array): LoadedModel & { plan: Plan } {
  const plan = compileTflite(lw, file);
  return {
    plan,
    inputs: plan.inputs,
    outputs: plan.outputs,
    run: (inputs) => plan.run(...inputs).map(({ data }) => data as Floats),
    dispose: () => plan.dispose(),
  };
}
