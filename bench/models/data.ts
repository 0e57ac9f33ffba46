import { randomValues, type Floats } from '../problem.ts';
import type { LoadedModel } from './engine.ts';

const TOLERANCE = 1e-3;

export const noiseFor = (model: LoadedModel): Floats[] =>
  model.inputs.map(({ shape }, index) =>
    randomValues(
      shape.reduce((a, b) => a * b, 1),
      1,
      index + 1,
    ),
  );

/** Throws unless each output agrees to within a share of its largest magnitude. */
export function assertOutputsAgree(model: string, ours: Floats[], theirs: Floats[]): void {
  for (const [output, expected] of theirs.entries()) {
    const largest = expected.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
    const at = expected.findIndex(
      (value, index) => !(Math.abs(value - ours[output][index]) <= TOLERANCE * largest),
    );
    if (at < 0) continue;
    const values = `lanewise gave ${ours[output][at]} but LiteRT ${expected[at]}`;
    throw new Error(`${model}: at element ${at} of output ${output} ${values}`);
  }
}
