/** Turns the options that many operators share into attributes. */
import { checkFields, checkInteger, checkName, checkNumber, isObject } from '../checks.ts';
import type { Fields } from '../checks.ts';
import { wrongValue } from '../errors.ts';
import { MAX_RANK } from '../exports.ts';
import type { Attributes } from '../plans/attributes.ts';
import { LAYOUTS } from '../tensors.ts';

export const WINDOW_OPTIONS = ['layout', 'strides', 'dilations', 'padding', 'activation'];

const ACTIVATIONS = ['relu', 'relu6', 'sigmoid', 'hardswish'];
const PADDINGS = ['valid', 'same', 'same-lower'] as const;
const SIDES = ['top', 'bottom', 'left', 'right'];
const NAMED_SIDES = '{ top, bottom, left, right }';

export const checkAxis = (axis: unknown = -1): number =>
  checkInteger('axis', axis, -MAX_RANK, MAX_RANK - 1);

export function checkPair(name: string, value: unknown, least: number): [number, number] {
  if (!Array.isArray(value)) {
    const both = checkInteger(name, value, least);
    return [both, both];
  }
  if (value.length !== 2) throw wrongValue(name, value, 'a number or [height, width]');
  return [checkInteger(name, value[0], least), checkInteger(name, value[1], least)];
}

export const optionalPair = (name: string, value: unknown): [number, number] | undefined =>
  value === undefined ? undefined : checkPair(name, value, 1);

function setPadding(attributes: Attributes, value: unknown): void {
  if (Array.isArray(value) && value.length === 4) {
    const wanted = `${NAMED_SIDES} for four sides, since frameworks order them differently`;
    throw wrongValue('padding', value, wanted);
  }
  if (typeof value === 'number' || Array.isArray(value)) {
    attributes.before = attributes.after = checkPair('padding', value, 0);
  } else if (isObject(value)) {
    const sides = checkFields('padding', value, SIDES);
    const side = (name: string): number =>
      sides[name] === undefined ? 0 : checkInteger(`padding.${name}`, sides[name], 0);
    attributes.before = [side('top'), side('left')];
    attributes.after = [side('bottom'), side('right')];
  } else {
    const otherForms = `, a number, [height, width] or ${NAMED_SIDES}`;
    const name = checkName('padding', value, PADDINGS, otherForms);
    if (name !== 'valid') attributes.padding = name;
  }
}

export function checkActivation(value: unknown): Attributes {
  if (value === undefined) return {};
  if (isObject(value)) {
    const { min, max } = checkFields('activation', value, ['min', 'max']);
    const lower = checkNumber('activation.min', min, -Infinity);
    const upper = checkNumber('activation.max', max, Infinity);
    if (lower > upper) throw wrongValue('activation.min', min, `at most max (${String(upper)})`);
    return { clamp: [lower, upper] };
  }
  const name = checkName('activation', value, ACTIVATIONS, ' or { min, max }');
  if (name === 'relu' || name === 'relu6') return { clamp: [0, name === 'relu6' ? 6 : Infinity] };
  return { activation: name };
}

export function checkWindow(options: Fields): Attributes {
  const attributes = checkActivation(options.activation);
  attributes.layout = checkName('layout', options.layout, LAYOUTS);
  attributes.strides = optionalPair('strides', options.strides);
  attributes.dilations = optionalPair('dilations', options.dilations);
  setPadding(attributes, options.padding);
  return attributes;
}
