import type { ErrorCode } from './types.ts';

export const withCode = <Kind extends Error>(error: Kind, code: ErrorCode): Kind =>
  Object.assign(error, { code });

export const outOfMemory = (message: string): RangeError =>
  withCode(new RangeError(message), 'out-of-memory');

export const disposed = (what: string): TypeError =>
  withCode(new TypeError(`the ${what} has been disposed`), 'disposed');

export const workerFailed = (reason: string): Error =>
  withCode(
    new Error(`${reason}; dispose of this lanewise instance and load another`),
    'worker-failed',
  );

/** 'Object', 'Promise' and so on, also for a value of another realm. */
export const classOf = (value: unknown): string =>
  Object.prototype.toString.call(value).slice(8, -1);

/** A short account of any value, which never runs the value's own conversions. */
function describe(value: unknown, isNested = false): string {
  if (typeof value === 'string') return `'${value.slice(0, 40)}'`;
  if (typeof value === 'function') return 'a function';
  if (typeof value === 'bigint') return `${String(value)}n`;
  if (typeof value !== 'object' || value === null) return String(value);
  if (!Array.isArray(value)) {
    const kind = classOf(value);
    return kind === 'Object' ? 'an object' : `${/^[AEIO]/.test(kind) ? 'an' : 'a'} ${kind}`;
  }
  if (isNested || value.length > 8) return `an array of ${String(value.length)}`;
  return `[${value.map((item) => describe(item, true)).join(', ')}]`;
}

const mismatch = (name: string, value: unknown, wanted: string): string =>
  `${name} must be ${wanted}, not ${describe(value)}`;

export const wrongType = (name: string, value: unknown, wanted: string): TypeError =>
  new TypeError(mismatch(name, value, wanted));

export const wrongValue = (name: string, value: unknown, wanted: string): RangeError =>
  new RangeError(mismatch(name, value, wanted));

/** A file breaks its format's rules. */
export const invalidModel = (format: string, reason: string): RangeError =>
  withCode(new RangeError(`not a valid ${format} model: ${reason}`), 'invalid-model');

/** A file may be sound, but needs something that lanewise lacks. */
export const unsupported = (what: string): RangeError =>
  withCode(new RangeError(`lanewise cannot run this model: it uses ${what}`), 'unsupported-model');
