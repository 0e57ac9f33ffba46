/** Turns the options that convolution and pooling share into the numbers that C takes. */
import { checkChoice, checkFields, checkInteger, checkNumber, isObject } from './checks.ts';
import type { Fields } from './checks.ts';
import { wrongValue } from './errors.ts';
import type { WindowArguments } from './exports.ts';
import { LAYOUTS } from './tensors.ts';

export const WINDOW_OPTIONS = ['layout', 'strides', 'dilations', 'padding', 'activation'];

/** The activations that are no clamp, in the order of lw_activation. */
export const CURVES = ['sigmoid', 'hardswish'];
const ACTIVATIONS = ['relu', 'relu6', ...CURVES];

const SIDES = ['top', 'bottom', 'left', 'right'];
const NAMED_SIDES = '{ top, bottom, left, right }';

export function checkPair(name: string, value: unknown, least: number): [number, number] {
  if (!Array.isArray(value)) {
    const both = checkInteger(name, value, least);
    return [both, both];
  }
  if (value.length !== 2) throw wrongValue(name, value, 'a number or [height, width]');
  return [checkInteger(name, value[0], least), checkInteger(name, value[1], least)];
}

const optionalPair = (name: string, value: unknown): [number, number] =>
  value === undefined ? [0, 0] : checkPair(name, value, 1);

type PaddingArguments = [mode: number, top: number, left: number, bottom: number, right: number];

function checkPadding(value: unknown = 0): PaddingArguments {
  if (Array.isArray(value) && value.length === 4) {
    const wanted = `${NAMED_SIDES} for four sides, since frameworks order them differently`;
    throw wrongValue('padding', value, wanted);
  }
  if (typeof value === 'number' || Array.isArray(value)) {
    const [height, width] = checkPair('padding', value, 0);
    return [0, height, width, height, width];
  }
  if (isObject(value)) {
    const sides = checkFields('padding', value, SIDES);
    const side = (name: string): number =>
      sides[name] === undefined ? 0 : checkInteger(`padding.${name}`, sides[name], 0);
    return [0, side('top'), side('left'), side('bottom'), side('right')];
  }
  const otherForms = `, a number, [height, width] or ${NAMED_SIDES}`;
  return [
    checkChoice('padding', value, ['valid', 'same', 'same-lower'], otherForms) - 1,
    0,
    0,
    0,
    0,
  ];
}

function checkActivation(value: unknown): [clamps: boolean, min: number, max: number] {
  if (isObject(value)) {
    const { min, max } = checkFields('activation', value, ['min', 'max']);
    const lower = checkNumber('activation.min', min, -Infinity);
    const upper = checkNumber('activation.max', max, Infinity);
    if (lower > upper) throw wrongValue('activation.min', min, `at most max (${String(upper)})`);
    return [true, lower, upper];
  }
  const choice = checkChoice('activation', value, ACTIVATIONS, ' or { min, max }');
  return [choice === 1 || choice === 2, 0, value === 'relu6' ? 6 : Infinity];
}

export const checkWindow = (options: Fields): WindowArguments => [
  checkChoice('layout', options.layout, LAYOUTS),
  ...optionalPair('strides', options.strides),
  ...optionalPair('dilations', options.dilations),
  ...checkPadding(options.padding),
  ...checkActivation(options.activation),
];
