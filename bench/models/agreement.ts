import type { Values } from './engine.ts';

const TOLERANCE = 1e-3;

/** As a share of the largest finite magnitude expected. It is NaN where only one side is. */
function difference(got: Values, expected: Values): number {
  let [largest, furthest] = [0, 0];
  for (let at = 0; at < expected.length; at++) {
    const [ours, theirs] = [Number(got[at]), Number(expected[at])];
    if (Number.isFinite(theirs)) largest = Math.max(largest, Math.abs(theirs));
    if (!Object.is(ours, theirs)) furthest = Math.max(furthest, Math.abs(ours - theirs));
  }
  return furthest === 0 ? 0 : furthest / largest;
}

/** Gives the largest difference of any output, and throws if that is too large. */
export function checkOutputs(got: Values[], expected: Values[]): number {
  const [ours, theirs] = [got, expected].map((all) => all.map(({ length }) => length).join(', '));
  if (ours !== theirs) throw new Error(`the outputs have ${ours} values, not ${theirs}`);
  const differences = expected.map((values, output) => difference(got[output], values));
  const wrong = differences.findIndex((share) => !(share <= TOLERANCE));
  if (wrong < 0) return Math.max(...differences);
  const share = differences[wrong].toExponential(1);
  throw new Error(`output ${wrong} differs by ${share} of its largest magnitude`);
}
