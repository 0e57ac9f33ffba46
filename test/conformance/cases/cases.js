import { readFileSync } from 'node:fs';
import { parseCases } from './parse-cases.js';

/** Small jobs with exact answers, each of which pins down one convention. */
export const cases = parseCases(
  JSON.parse(readFileSync(new URL('cases.json', import.meta.url), 'utf8')),
);
