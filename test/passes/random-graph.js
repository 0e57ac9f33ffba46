// Random networks in which values are shared, moved, left unread and returned in any mixture.
import { LAYOUTS } from '../conformance/cases/sweeps.js';
import { axesOf, shapeIn } from '../conformance/reference/geometry.js';
import { ACTIVATIONS, Draw } from '../operators/network/calls.js';
import { elementCount } from '../support/random.js';
import { SPELT_ACTIVATIONS, SPELT_NORMS } from './spellings.js';

// From 16 on, the parts of a concatenation can lie in it with gaps between their rows.
const CHANNELS = [1, 3, 4, 6, 8, 16, 16, 20, 32];
const MOST_CHANNELS = 64;

const TRANSPOSED_ORDERS = { hwio: 'hwoi', oihw: 'iohw', ohwi: 'ohwi' };
const DEPTHWISE_ORDERS = { hwio: 'hwcm', oihw: 'o1hw', ohwi: '1hwo' };
const FILTER_LAYOUTS = Object.keys(DEPTHWISE_ORDERS);

const axesBetween = (from, to) => [...to].map((axis) => from.indexOf(axis));

/** Adds layers to images of one layout. `like` gives an earlier image of the same shape. */
class Layers {
  constructor(g, draw, layout, like) {
    Object.assign(this, { g, draw, layout, like, channelAxis: layout.indexOf('c') });
  }

  sizeOf = (x) => axesOf(x.shape, this.layout).size;
  shapeOf = (size) => shapeIn(this.layout, { n: 1, h: 1, w: 1, c: 1, ...size });
  activation = (chance = 0.2) => this.draw.maybe(this.draw.of(ACTIVATIONS), chance);
  divisorOf = (count) => this.draw.of([1, 1, 2, 4, count].filter((each) => count % each === 0));
  eitherWay = (a, b) => this.draw.maybe([a, b]) ?? [b, a];

  /** A filter whose outputs stay about as large as its inputs. */
  filterOf = (shape, terms) => this.draw.constant(shape, 1.5 / Math.sqrt(terms));

  sliding(x, taps) {
    const [{ draw, layout }, { h, w }] = [this, this.sizeOf(x)];
    const padding = Math.min(h, w) < taps ? 'same' : draw.of(['same', 'same', 'valid', 1]);
    return { layout, padding, strides: draw.maybe(2, 0.1) ?? 1, activation: this.activation() };
  }

  filtering(x, taps, outputs) {
    const bias = this.draw.maybe(this.draw.floats([outputs]).data, 0.7);
    return { ...this.sliding(x, taps), filterLayout: this.draw.of(FILTER_LAYOUTS), bias };
  }

  conv(x, taps = this.draw.of([1, 1, 3]), more = {}) {
    const [{ g, draw }, { c }] = [this, this.sizeOf(x)];
    const groups = draw.maybe(this.divisorOf(c), 0.4) ?? 1;
    const o = groups > 1 ? draw.of([c, 2 * groups]) : draw.of([c, draw.of(CHANNELS)]);
    const options = { ...this.filtering(x, taps, o), groups, ...more };
    const shape = shapeIn(options.filterLayout, { h: taps, w: taps, i: c / groups, o });
    return g.conv(x, this.filterOf(shape, (taps * taps * c) / groups), options);
  }

  dwconv(x) {
    const [taps, { c }] = [this.draw.of([3, 3, 5]), this.sizeOf(x)];
    const m = c <= 8 ? this.draw.int(2) : 1;
    const options = this.filtering(x, taps, c * m);
    const size = { h: taps, w: taps, c, m, o: c * m, 1: 1 };
    const shape = shapeIn(DEPTHWISE_ORDERS[options.filterLayout], size);
    return this.g.dwconv(x, this.filterOf(shape, taps * taps), options);
  }

  convTranspose(x) {
    const { h, w, c } = this.sizeOf(x);
    const groups = this.divisorOf(c);
    const options = { ...this.filtering(x, 3, c), padding: 0, strides: 2, size: [h, w], groups };
    const size = { h: 3, w: 3, i: c, o: c / groups };
    const shape = shapeIn(TRANSPOSED_ORDERS[options.filterLayout], size);
    return this.g.convTranspose(x, this.filterOf(shape, (4 * c) / groups), options);
  }

  /** Over the last axis, which keeps its size. */
  dense(x) {
    const [{ g, draw }, size] = [this, x.shape.at(-1)];
    const options = {
      filterLayout: draw.of(['io', 'oi']),
      bias: draw.maybe(draw.floats([size]).data),
    };
    return g.dense(x, this.filterOf([size, size], size), options);
  }

  filter = (x) => this[this.draw.of(['conv', 'conv', 'conv', 'dwconv', 'convTranspose'])](x);

  pool(x, name = this.draw.of(['maxpool', 'avgpool'])) {
    const counting = name === 'avgpool' && { countPadding: this.draw.maybe(true) };
    const ceil = this.draw.maybe(true, 0.2);
    return this.g[name](x, { window: 3, ceil, ...this.sliding(x, 3), ...counting });
  }

  resize(x) {
    const [{ g, draw, layout }, { h, w }] = [this, this.sizeOf(x)];
    const size = draw.of([[h, w], draw.int(h + 3)]);
    return g.resize(x, { layout, size, mode: draw.maybe('nearest'), corners: 'align' });
  }

  pad(x) {
    const { g, draw } = this;
    const margins = (chance) => draw.maybe([draw.int(2, 0), draw.int(2, 0)], chance) ?? [0, 0];
    const amounts = this.shapeOf({ n: [0, 0], h: margins(0.8), w: margins(0.8), c: margins(0.1) });
    const mode = draw.maybe(draw.of(['edge', 'reflect', 'wrap']), 0.15);
    return g.pad(x, amounts, { value: draw.maybe(1, 0.1), mode });
  }

  /** A scale or shift, mostly by channel. */
  affine(x, byChannel = this.shapeOf({ c: this.sizeOf(x).c })) {
    const { g, draw } = this;
    const shape = draw.of([byChannel, byChannel, byChannel.slice(1), [1], draw.within(x.shape, 0)]);
    const name = draw.of(['mul', 'mul', 'add', 'add', 'sub', 'div']);
    const { data } = draw.floats(shape, 0.5);
    const constant = { shape, data: data.map((value) => value + Math.sign(value) * 0.75) };
    const sides = name === 'div' ? [x, constant] : this.eitherWay(x, constant);
    return g[name](...sides, { activation: this.activation(0.1) });
  }

  function(x) {
    const { g, draw } = this;
    return draw.of([
      () => g.activate(x, draw.of(ACTIVATIONS)),
      () => g[draw.of(['tanh', 'silu', 'gelu', 'abs', 'neg', 'sin'])](x),
      () => g.prelu(x, draw.constant(this.shapeOf({ c: this.sizeOf(x).c }))),
    ])();
  }

  combine(x) {
    const name = this.draw.of(['add', 'add', 'sub', 'maximum']);
    return this.g[name](...this.eitherWay(x, this.like(x)), { activation: this.activation() });
  }

  squeezeAndExcite(x) {
    const { g, draw, layout } = this;
    const means = draw.of([
      () => g.mean(x, { layout, keepDims: true }),
      () => g.reduceMean(x, { axes: axesBetween(layout, 'hw'), keepDims: true }),
      () =>
        g.reshape(
          this.dense(g.mean(x, { layout })),
          this.shapeOf({ ...this.sizeOf(x), h: 1, w: 1 }),
        ),
    ])();
    return g.mul(...this.eitherWay(x, g.sigmoid(means)));
  }

  /** Some neighbouring axes. */
  axesIn({ shape }) {
    const first = this.draw.int(shape.length - 1, 0);
    return Array.from({ length: this.draw.int(shape.length - first) }, (_, at) => first + at);
  }

  alongAxes(x) {
    const { g, draw } = this;
    const axis = draw.int(x.shape.length - 1, 0);
    const axes = [...x.shape.keys()].filter(() => draw.maybe(true));
    const reduction = draw.of(['reduceMean', 'reduceMax', 'reduceMin']);
    return draw.of([
      () => g[draw.of(['softmax', 'logSoftmax'])](x, { axis }),
      () =>
        g[draw.of(['layerNorm', 'rmsNorm'])](x, {
          axis,
          epsilon: 0.01,
          scale: draw.floats([x.shape.at(-1)]),
        }),
      () => g.sub(x, g[reduction](x, { axes, keepDims: true })),
    ])();
  }

  shuffle(x) {
    const [{ g, channelAxis: axis }, { c }] = [this, this.sizeOf(x)];
    const groups = c % 2 ? c : 2;
    const split = g.reshape(x, x.shape.toSpliced(axis, 1, groups, c / groups));
    return g.reshape(
      g.transpose(split, [0, 1, 2, 3, 4].toSpliced(axis, 2, axis + 1, axis)),
      x.shape,
    );
  }

  /** As a vision transformer does: a row of channels for each pixel. */
  asTokens(x, use) {
    const [{ g, layout }, { n, h, w, c }] = [this, this.sizeOf(x)];
    if (layout === 'nhwc') return g.reshape(use(g.reshape(x, [n, h * w, c])), x.shape);
    const swap = (value) => g.transpose(value, [0, 2, 1]);
    return g.reshape(swap(use(swap(g.reshape(x, [n, c, h * w])))), x.shape);
  }

  transposed(x, use) {
    const keys = x.shape.map(() => this.draw.random());
    const axes = [...keys.keys()].sort((a, b) => keys[a] - keys[b]);
    return this.g.transpose(use(this.g.transpose(x, axes)), axesBetween(axes, keys.keys()));
  }

  blocks(x) {
    const [{ h, w, c }, options] = [this.sizeOf(x), { layout: this.layout, blockSize: 2 }];
    if (h % 2 === 0 && w % 2 === 0 && c <= 16) return this.g.spaceToDepth(x, options);
    return c % 4 === 0 ? this.g.depthToSpace(x, options) : x;
  }

  anyAxis = () => this.draw.maybe(this.draw.int(3, 0), 0.3) ?? this.channelAxis;

  slice(x) {
    const [{ g, draw }, axis] = [this, this.anyAxis()];
    const stride = draw.maybe(draw.of([2, -1]), 0.15) ?? 1;
    const most = Math.ceil(x.shape[axis] / Math.abs(stride));
    const size = draw.int(most, Math.ceil(most / 2));
    const span = (size - 1) * Math.abs(stride);
    const start = draw.int(x.shape[axis] - 1 - span, 0) + (stride < 0 ? span : 0);
    const strides = [1, 1, 1, 1].with(axis, stride);
    return g.slice(x, [0, 0, 0, 0].with(axis, start), x.shape.with(axis, size), { strides });
  }

  /** A layer that changes no size but that of the channels, and that only if it may. */
  branch(x, axis) {
    const same = { padding: 'same', strides: 1 };
    const { g, draw, layout } = this;
    return draw.of([
      () => x,
      () => this.like(x),
      () => this.function(x),
      () => this.alongAxes(x),
      () => this.convTranspose(x),
      () => g.maxpool(x, { layout, window: 3, ...same }),
      () => (axis === this.channelAxis ? this.conv(x, undefined, same) : this.combine(x)),
      () => (axis === this.channelAxis ? this.combine(this.conv(x, 1, same)) : this.affine(x)),
    ])();
  }

  concat(x, axis = this.anyAxis()) {
    const { g, draw } = this;
    const join = (parts) => g.concat(parts, { axis, activation: this.activation(0.1) });
    const parts = Array.from({ length: draw.int(3, 2) }, () => this.branch(x, axis));
    return join(draw.maybe([join(parts), this.branch(x, axis)], 0.3) ?? parts);
  }

  /** Each is a concatenation of all before it, as in DenseNet. */
  grow(x, axis = this.channelAxis) {
    const parts = [this.function(x), this.branch(x, axis)];
    const next = this.conv(this.g.concat(parts, { axis }), 1, { padding: 0, strides: 1 });
    return this.g.concat([...parts, next], { axis });
  }

  /** As YOLO's and ShuffleNet's blocks do. */
  splitAndJoin(x, axis = this.anyAxis()) {
    const half = x.shape[axis] >> 1;
    if (half === 0) return x;
    const [a, b] = this.g.split(this.function(x), [half, x.shape[axis] - half], { axis });
    const made = this.branch(b, axis);
    return this.g.concat(
      this.draw.of([
        [a, made],
        [a, b, made],
        [made, a],
      ]),
      { axis },
    );
  }

  /** A constant that takes some operators to compute. */
  computedConstant(x) {
    const { g, draw } = this;
    const shape = draw.within(x.shape, 1);
    const turned = g.transpose(g.constant(draw.floats(shape.toReversed())));
    const root = g.sqrt(g.add(g.abs(turned), 0.5));
    return draw.of([root, g.softmax(root), g.sub(root, turned), g.expand(root, x.shape)]);
  }

  /** By the pass that they are for. */
  families = {
    filters: [this.filter, this.filter, (x) => this.pool(x), (x) => this.resize(x)],
    constants: [(x) => this.g[this.draw.of(['add', 'mul'])](x, this.computedConstant(x))],
    activations: [(x) => this.draw.of(SPELT_ACTIVATIONS)[1](this.g, x)],
    norms: [
      (x) => this.draw.of(SPELT_NORMS)[1](this.g, x, this.axesIn(x)),
      (x) => this.asTokens(x, (y) => this.dense(this.draw.of(SPELT_NORMS)[1](this.g, y, [2]))),
    ],
    moves: [
      (x) => this.filter(this.shuffle(this.filter(x))),
      (x) => this.asTokens(x, (y) => this.alongAxes(this.dense(y))),
      (x) => this.transposed(x, (y) => this.draw.of([this.alongAxes, this.dense]).call(this, y)),
      (x) =>
        this.g.reshape(
          this.g.tanh(this.g.reshape(x, this.draw.of([[-1], [-1, x.shape[3]]]))),
          x.shape,
        ),
      (x) => this.g.tile(x, [1, 1, 1, 1].with(this.anyAxis(), 2)),
      (x) => this.blocks(x),
      (x) => this.alongAxes(x),
    ],
    scales: [
      (x) => this.affine(this.affine(this.filter(x))),
      (x) => this.filter(this.affine(this.affine(x))),
      (x) =>
        this.asTokens(x, (y, c = y.shape.slice(2)) =>
          this.affine(this.dense(this.affine(y, c)), c),
        ),
    ],
    padding: [(x) => this[this.draw.of(['conv', 'conv', 'dwconv', 'pool'])](this.pad(x))],
    elementwise: [
      (x) => this.function(x),
      (x) => this.combine(x),
      (x) => this.function(this.combine(this.affine(this.filter(x)))),
      (x) => this.squeezeAndExcite(x),
    ],
    parts: [
      (x) => this.concat(x),
      (x) => this.filter(this.concat(x)),
      (x) => this.grow(x),
      (x) => this.splitAndJoin(x),
      (x) => this.branch(this.slice(x), this.channelAxis),
    ],
  };
}

/** Gives the inputs, and a call that builds the same network each time. */
export function randomGraph(seed, { favours, isLarge = false } = {}) {
  const first = new Draw(seed);
  const layout = first.of(LAYOUTS);
  const side = () => (isLarge ? first.int(36, 28) : first.int(9));
  const size = { n: first.int(2), h: side(), w: side(), c: isLarge ? 32 : first.of(CHANNELS) };
  for (let left = first.int(2); left > 0; left--) first.input(shapeIn(layout, size), 2);
  const mostElements = 4 * elementCount(first.inputs[0].shape) + 4096;

  function call(g, ...inputs) {
    const draw = new Draw(-seed);
    const images = inputs.map((value) => ({ value, layout }));
    const layersIn = (layout) =>
      new Layers(g, draw, layout, (x) => {
        const alike = ({ value, layout: own }) =>
          own === layout && `${value.shape}` === `${x.shape}`;
        return draw.of([x, ...images.filter(alike).map(({ value }) => value)]);
      });
    const tools = Object.fromEntries(LAYOUTS.map((each) => [each, layersIn(each)]));
    const isModest = ({ value, layout }) =>
      elementCount(value.shape) <= mostElements && tools[layout].sizeOf(value).c <= MOST_CHANNELS;

    for (let left = draw.int(8, 3); left > 0; left--) {
      const modest = images.filter(isModest);
      let { value, layout } = draw.maybe(draw.of(modest), 0.15) ?? modest.at(-1);
      if (draw.maybe(true, 0.1)) {
        const other = LAYOUTS.find((each) => each !== layout);
        [value, layout] = [g.transpose(value, axesBetween(layout, other)), other];
      }
      const { families } = tools[layout];
      const family = draw.maybe(families[favours]) ?? draw.of(Object.values(families));
      images.push({ value: draw.of(family)(value), layout });
    }
    const others = Array.from({ length: draw.int(2, 0) }, () => draw.of(images));
    return [images.at(-1), ...others].map(({ value }) => value);
  }
  return { call, inputs: first.inputs };
}
