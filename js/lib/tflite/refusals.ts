import { withCode } from '../errors.ts';

/** The file breaks the format's rules. */
export const invalid = (reason: string): RangeError =>
  withCode(new RangeError(`not a valid .tflite model: ${reason}`), 'invalid-model');

/** The file may be sound, but needs something that lanewise lacks. */
export const unsupported = (what: string): RangeError =>
  withCode(new RangeError(`lanewise cannot run this model: it uses ${what}`), 'unsupported-model');
