import { load } from 'lanewise';
import { checkOutputs } from '../models/agreement.ts';
import { peerEngine } from '../models/engine.ts';
import { makeInputs } from '../models/inputs.ts';
import { onBehalfOf, raceLoaded } from '../models/measure.ts';
import { ourReader } from '../models/ours.ts';
import type { Platform } from '../platform.ts';
import type { DrawnModel } from './network.ts';

/** LiteRT's time over ours, with typed arrays in and out, on each model of one operator. */
export async function raceOperator(
  platform: Platform,
  { dist, models }: { dist: string; models: DrawnModel[] },
) {
  const openTheirs = await peerEngine(platform, 'tflite');
  const [lw, openOurs] = [await load(), await ourReader(dist, 'tflite')];
  const results = [];
  for (const { label, bytes } of models) {
    const [theirs, ours] = [await openTheirs({ bytes }), openOurs(lw, { bytes })];
    const inputs = makeInputs(ours.inputs);
    const expected = await theirs.run(inputs);
    await onBehalfOf(label, async () => checkOutputs(await ours.run(inputs), expected));
    const [theirTime, ourTime] = await raceLoaded([theirs, ours], inputs, 0);
    for (const model of [theirs, ours]) await model.dispose();
    results.push({ label, value: theirTime / ourTime });
  }
  return results;
}
