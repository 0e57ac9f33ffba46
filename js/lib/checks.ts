/** Checks of JavaScript types. What numbers mean together is checked in C. */
import { classOf, wrongType, wrongValue } from './errors.ts';

export type Fields = Readonly<Record<string, unknown>>;

export const INT32_MAX = 2 ** 31 - 1;

const quoted = (names: readonly string[]): string => names.map((name) => `'${name}'`).join(', ');

export const isObject = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null;

/** 'Float32Array' and so on. Unlike instanceof, this also holds for arrays of another realm. */
export const typedArrayKind = (value: unknown): string | undefined =>
  ArrayBuffer.isView(value) ? (value as Uint8Array)[Symbol.toStringTag] : undefined;

/** An object, possibly left out, with no other keys than `known`. */
export function checkFields(name: string, value: unknown, known: readonly string[]): Fields {
  if (value === undefined) return {};
  // A promise or a boxed number has no keys either, but is not meant as no options.
  if (!isObject(value) || classOf(value) !== 'Object') throw wrongType(name, value, 'an object');
  for (const key in value) {
    if (!known.includes(key) && value[key] !== undefined) {
      throw new TypeError(`unknown '${key}' in ${name}; it takes ${quoted(known)}`);
    }
  }
  return value;
}

export const checkOptions = (call: string, value: unknown, known: readonly string[]): Fields =>
  checkFields(`the options of ${call}`, value, known);

export function checkInteger(
  name: string,
  value: unknown,
  least: number,
  most = INT32_MAX,
): number {
  if (Number.isInteger(value) && (value as number) >= least && (value as number) <= most) {
    return value as number;
  }
  const range = most === Infinity ? 'up' : `to ${String(most)}`;
  const refuse = typeof value === 'number' ? wrongValue : wrongType;
  throw refuse(name, value, `an integer from ${String(least)} ${range}`);
}

export function checkNumber(name: string, value: unknown, absent: number): number {
  if (value === undefined) return absent;
  if (typeof value !== 'number') throw wrongType(name, value, 'a number');
  if (Number.isNaN(value)) throw wrongValue(name, value, 'a number');
  return value;
}

export function checkBoolean(name: string, value: unknown): boolean {
  if (value === undefined || typeof value === 'boolean') return value === true;
  throw wrongType(name, value, 'true or false');
}

/** One of `choices`, or undefined. */
export const checkName = <Name extends string>(
  name: string,
  value: unknown,
  choices: readonly Name[],
  otherForms = '',
): Name | undefined =>
  value === undefined ? undefined : choices[checkChoice(name, value, choices, otherForms) - 1];

/** A choice's position from 1, or 0 if it is absent. */
export function checkChoice(
  name: string,
  value: unknown,
  choices: readonly string[],
  otherForms = '',
): number {
  const position = choices.indexOf(value as string) + 1;
  if (position > 0 || value === undefined) return position;
  const refuse = typeof value === 'string' ? wrongValue : wrongType;
  throw refuse(name, value, `one of ${quoted(choices)}${otherForms}`);
}
