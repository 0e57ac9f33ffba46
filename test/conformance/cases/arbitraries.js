// fast-check generators of specs, over all the options.
import fc from 'fast-check';
import { fits, SPECIALS } from './jobs.js';
import { LAYOUTS } from './sweeps.js';

export const upTo = (max, min = 1) => fc.integer({ min, max });
export const optional = (arbitrary, freq = 3) => fc.option(arbitrary, { nil: undefined, freq });
const oneOrPair = (arbitrary) => fc.oneof(arbitrary, fc.tuple(arbitrary, arbitrary));
const record = (fields) => fc.record(fields, { noNullPrototype: true });

const side = fc.oneof(upTo(2, 0), upTo(9, 0));
const padding = fc.oneof(
  oneOrPair(side),
  record({ top: side, bottom: side, left: side, right: side }),
  fc.constantFrom('valid', 'same', 'same-lower'),
);
const quarters = (min, max) => upTo(max, min).map((count) => count / 4);
const activation = fc.oneof(
  fc.constantFrom('relu', 'relu6'),
  record({ min: optional(quarters(-8, 0)), max: optional(quarters(0, 8)) }),
);
const kernel = oneOrPair(fc.oneof(fc.constantFrom(3, 5, 7, 2), upTo(9)));

const commonOptions = {
  layout: optional(fc.constantFrom(...LAYOUTS), 6),
  strides: optional(oneOrPair(fc.oneof(upTo(2), upTo(5)))),
  dilations: optional(oneOrPair(upTo(3)), 2),
  padding: optional(padding, 6),
  activation: optional(activation, 2),
};

const position = upTo(999, 0);
const special = fc.tuple(position, position, position, position, fc.constantFrom(...SPECIALS));

function specs(op, channels, fields, options) {
  return record({
    op: fc.constant(op),
    size: record({ n: upTo(3), h: upTo(24), w: upTo(40), c: channels }),
    ...fields,
    options: record({ ...commonOptions, ...options }),
    seed: upTo(1e6),
    mean: fc.constantFrom(0, 0, -1, 4),
    specials: fc.oneof(fc.constant([]), fc.array(special, { maxLength: 4 })),
  }).map(({ size, specials, ...rest }) => ({
    ...rest,
    size,
    specials: specials.map(([n, y, x, c, kind]) => {
      return [n % size.n, y % size.h, x % size.w, c % size.c, kind];
    }),
  }));
}

const imageChannels = fc.oneof(upTo(4), upTo(20));

/** `complete` turns a spec with the extra `fields` into one that has its `outputs`. */
export const convolutions = (op, fields, complete) =>
  specs(
    op,
    imageChannels,
    { kernel, bias: fc.boolean(), ...fields },
    { filterLayout: optional(fc.constantFrom('hwio', 'oihw', 'ohwi')) },
  )
    .map(complete)
    .filter(fits);

export const poolings = (op, options = {}) =>
  specs(op, imageChannels, {}, { window: kernel, ceil: optional(fc.boolean()), ...options })
    .filter(({ options }) => options.strides !== undefined || options.padding === undefined)
    .filter(fits);
