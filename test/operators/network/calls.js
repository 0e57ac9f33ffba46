// Random calls of each network operator. A generator gets a `Draw` and gives a function that makes
// the call on a builder or on the reference, from the inputs that the generator has drawn.
import { pair, shapeIn } from '../../conformance/reference/geometry.js';
import { elementCount, pick, randomStream, randomTensor } from '../../support/random.js';
import { LAYOUTS } from '../../conformance/cases/sweeps.js';
import { toHalves } from './half-bits.js';
import { TRANSPOSED_ORDERS } from './reference.js';

export const ACTIVATIONS = [
  'relu',
  'relu6',
  { min: -0.5, max: 0.75 },
  { max: 1 },
  'sigmoid',
  'hardswish',
];

// Around the widths of a vector and of a tile.
const LENGTHS = [1, 2, 3, 4, 5, 7, 8, 9, 12, 17, 33];
const MOST_ELEMENTS = 1200;

export class Draw {
  inputs = [];

  /** `isHalf` is the type of the inputs, and `hasSpecials` puts NaN and infinities into them. */
  constructor(seed, { isHalf = false, hasSpecials = false } = {}) {
    Object.assign(this, { random: randomStream(seed), isHalf, hasSpecials });
  }

  of = (choices) => pick(this.random, choices);
  int = (most, least = 1) => least + Math.floor(this.random() * (most - least + 1));
  maybe = (value, chance = 0.5) => (this.random() < chance ? value : undefined);
  activation = () => this.maybe(this.of(ACTIVATIONS));

  shape(rank = this.int(6)) {
    const shape = Array.from({ length: rank }, () => this.maybe(this.of(LENGTHS)) ?? this.int(3));
    return elementCount(shape) > MOST_ELEMENTS ? this.shape(rank) : shape;
  }

  floats(shape, scale = 1) {
    return { shape, data: randomTensor(shape, this.int(1e9)).data.map((value) => scale * value) };
  }

  constant(shape, scale) {
    return (this.maybe(toHalves, 0.3) ?? Object)(this.floats(shape, scale));
  }

  /** Gives the new input's position. */
  input(shape, scale = 8) {
    const tensor = this.floats(shape, scale);
    for (let left = this.hasSpecials ? this.int(3) : 0; left > 0; left--) {
      tensor.data[this.int(tensor.data.length) - 1] = this.of([NaN, Infinity, -Infinity]);
    }
    return this.inputs.push(this.isHalf ? toHalves(tensor) : tensor) - 1;
  }

  /** Adds an input, and gives its layout and named sizes. */
  image(sizes) {
    const layout = this.of(LAYOUTS);
    const size = { n: this.int(2), h: this.int(7), w: this.int(9), c: this.of(LENGTHS), ...sizes };
    this.input(shapeIn(layout, size));
    return { layout, ...size };
  }

  /** An input, a constant or a number, as a function of the inputs. */
  operand(shape, kind = this.of(['input', 'constant'])) {
    if (kind === 'input') {
      const position = this.input(shape);
      return (inputs) => inputs[position];
    }
    const fixed = kind === 'number' ? 4 * this.random() - 2 : this.constant(shape, 2);
    return () => fixed;
  }

  /** A shape that broadcasts to this one. */
  within(shape, leastRank) {
    const tail = shape.slice(this.maybe(this.int(shape.length - leastRank, 0)) ?? 0);
    return tail.map((size) => this.maybe(1, 0.3) ?? size);
  }
}

const arithmetic = (name) => (draw) => {
  const [shape, kind] = [draw.shape(), draw.of(['input', 'input', 'constant', 'number'])];
  const sides = [
    draw.operand(draw.within(shape, 1), 'input'),
    draw.operand(draw.within(shape, kind === 'input' ? 1 : 0), kind),
  ];
  const [a, b] = draw.maybe(sides) ?? sides.toReversed();
  const options = { activation: draw.activation() };
  return (g, inputs) => g[name](a(inputs), b(inputs), options);
};

/** For an operator whose first argument is the one input, and whose others `describe` gives. */
const unary = (name, describe) => (draw) => {
  const rest = describe(draw);
  return (g, [x]) => g[name](x, ...rest);
};

function withInput(draw, scale) {
  const shape = draw.shape();
  draw.input(shape, scale);
  return shape;
}

const anyAxis = (draw, { length }) => draw.maybe(draw.int(length - 1, -length), 0.7);

function convTranspose(draw) {
  const { layout, h, w, c } = draw.image({ h: draw.int(4), w: draw.int(6), c: draw.of([1, 3, 8]) });
  const kernel = { h: draw.int(5), w: draw.int(5), i: c, o: draw.of([1, 2, 5, 9]) };
  const filterLayout = draw.of(Object.keys(TRANSPOSED_ORDERS));
  const strides = draw.of([1, 2, [draw.int(4), draw.int(4)]]);
  const crop = (taps) => draw.int((taps - 1) >> 1, 0);
  const [top, bottom, left, right] = [kernel.h, kernel.h, kernel.w, kernel.w].map(crop);
  const padding = draw.of(['same', 'same', 'valid', [top, left], { top, bottom, left, right }]);
  const size = draw.maybe(
    [h, w].map((cells, axis) => cells * pair(strides)[axis] + draw.int(2, cells > 1 ? -1 : 0)),
  );
  const bias = draw.maybe(draw.floats([kernel.o]).data);
  return [
    draw.constant(shapeIn(TRANSPOSED_ORDERS[filterLayout], kernel)),
    { layout, filterLayout, strides, padding, size, bias, activation: draw.activation() },
  ];
}

export const CALLS = {
  add: arithmetic('add'),
  sub: arithmetic('sub'),
  mul: arithmetic('mul'),
  activate: unary('activate', (draw) => {
    withInput(draw, draw.of([1, 8, 200]));
    return [draw.of(ACTIVATIONS)];
  }),
  prelu: unary('prelu', (draw) => {
    const shape = withInput(draw);
    return [draw.operand(draw.within(shape, 0), draw.of(['constant', 'constant', 'number']))()];
  }),
  softmax: unary('softmax', (draw) => {
    const shape = withInput(draw, draw.of([1, 8, 500]));
    return [{ axis: anyAxis(draw, shape), beta: draw.of([undefined, 0.25, 3]) }];
  }),
  pad: unary('pad', (draw) => {
    const shape = withInput(draw);
    const margin = () => draw.maybe(draw.int(shape.length > 3 ? 2 : 9), 0.35) ?? 0;
    return [
      shape.map(() => [margin(), margin()]),
      { value: draw.of([undefined, -1.5, -Infinity]) },
    ];
  }),
  concat(draw) {
    const shape = draw.shape();
    const options = { axis: anyAxis(draw, shape), activation: draw.activation() };
    const more = Array.from({ length: draw.int(3, 0) }, () =>
      draw.operand(shape.with(options.axis ?? -1, draw.int(5))),
    );
    const parts = more.toSpliced(draw.int(more.length, 0), 0, draw.operand(shape, 'input'));
    return (g, inputs) =>
      g.concat(
        parts.map((part) => part(inputs)),
        options,
      );
  },
  reshape: unary('reshape', (draw) => {
    const shape = withInput(draw).toReversed();
    return [draw.of([shape, [-1], shape.with(anyAxis(draw, shape) ?? 0, -1)])];
  }),
  mean: unary('mean', (draw) => [{ layout: draw.image().layout, keepDims: draw.maybe(true) }]),
  dense: unary('dense', (draw) => {
    const size = { i: withInput(draw).at(-1), o: draw.int(9) };
    const [filterLayout, bias] = [draw.of(['oi', 'io']), draw.maybe(draw.floats([size.o]).data)];
    const filter = draw.constant(shapeIn(filterLayout, size));
    return [filter, { filterLayout, bias, activation: draw.activation() }];
  }),
  convTranspose: unary('convTranspose', convTranspose),
  depthToSpace: unary('depthToSpace', (draw) => {
    const blockSize = draw.int(3);
    return [{ blockSize, layout: draw.image({ c: blockSize ** 2 * draw.int(5) }).layout }];
  }),
  resize: unary('resize', (draw) => {
    const { layout, h, w } = draw.image({ c: draw.int(9) });
    const size = draw.of([[2 * h, 2 * w], [draw.int(15), draw.int(15)], draw.int(9)]);
    const corners = draw.of([undefined, 'half-pixel', 'align', 'asymmetric']);
    return [{ layout, size, corners, mode: draw.of([undefined, 'bilinear', 'nearest']) }];
  }),
};

function withPlan(lw, call, inputs, options, use) {
  const declare = (g) => inputs.map(({ shape, dtype }) => g.input(shape, { dtype }));
  const plan = lw.compile((g) => call(g, declare(g)), options);
  try {
    return use(plan);
  } finally {
    plan.dispose();
  }
}

/** Compiles `call` for the tensors, and gives the results of a run after one that left NaN behind. */
export const runCall = (lw, call, inputs, options) =>
  withPlan(lw, call, inputs, options, (plan) => {
    const spoil = ({ data, dtype }) => data.slice().fill(dtype ? 0x7e00 : NaN);
    plan.run(...inputs.map(spoil));
    return { results: plan.run(...inputs) };
  });

/** Runs `check` for each seed from 1, and names the one that fails. */
export function forSeeds(count, check) {
  for (let seed = 1; seed <= count; seed++) {
    try {
      check(seed);
    } catch (cause) {
      throw new Error(`seed ${seed}: ${cause.message}`, { cause });
    }
  }
}
