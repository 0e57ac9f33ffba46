/** Copies an operator's options out of the file, which has gone by the time they are used. */
import type { Attributes } from '../../plans/attributes.ts';
import { MOST_DIMENSIONS, type FileOperator } from './file.ts';
import { activationName } from './names.ts';

/**
 * A table's number in the schema's BuiltinOptions, and a letter for each of its fields: `b`yte,
 * `i`nteger, `f`loat, `a`ctivation, `l`ist of integers, `1` for an integer whose default is 1, or `t`
 * for a boolean whose default is true.
 */
export type OptionsFormat = readonly [type: number, fields: string];

export interface Options {
  /** The fields that are numbers, each at its place in the table. */
  readonly fields: readonly number[];
  readonly list: readonly number[];
  readonly activation: string;
}

/** Those that options can name. Each is also an operator of that name. */
export const FUSED_ACTIVATIONS: Partial<Record<string, Attributes>> = {
  NONE: {},
  RELU: { clamp: [0, Infinity] },
  RELU_N1_TO_1: { clamp: [-1, 1] },
  RELU6: { clamp: [0, 6] },
  TANH: { activation: 'tanh' },
};

export function readOptions({ options: table }: FileOperator, letters = ''): Options {
  let list: number[] = [];
  const fields = Array.from(letters, (letter, slot) => {
    if (letter === 'l') return (list = table.ints(slot, 'dimensions', MOST_DIMENSIONS)).length;
    if (letter === 'f') return table.float(slot);
    if (letter === 't') return table.byte(slot, 1);
    return 'ab'.includes(letter) ? table.byte(slot) : table.int(slot, letter === '1' ? 1 : 0);
  });
  return { fields, list, activation: activationName(fields[letters.indexOf('a')] ?? 0) };
}
