import { invalidModel } from '../../errors.ts';

export const FORMAT = '.tflite';

export const invalid = (reason: string): RangeError => invalidModel(FORMAT, reason);
