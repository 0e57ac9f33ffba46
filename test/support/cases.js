import { readFileSync } from 'node:fs';

const toTensor = ({ shape, data }) => ({ shape, data: Float32Array.from(data, Number) });

/** Small jobs with exact answers, each of which pins down one convention. */
export const cases = JSON.parse(readFileSync(new URL('cases.json', import.meta.url), 'utf8')).map(
  ({ name, op, input, filter, options, expect }) => ({
    name,
    job: { op, input: toTensor(input), filter: filter && toTensor(filter), options },
    expected: toTensor(expect),
  }),
);
