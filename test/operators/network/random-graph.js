// Random networks in which values are shared, reshaped, left unread and returned in any mixture.
import { axesOf, shapeIn } from '../../conformance/reference/geometry.js';
import { LAYOUTS } from '../../conformance/cases/sweeps.js';
import { ACTIVATIONS, Draw } from './calls.js';

const LONGEST_SIDE = 24;

/** A filter whose outputs stay about as large as its inputs. */
const filterOf = (draw, shape, terms) => draw.constant(shape, 1.5 / Math.sqrt(terms));

/** Each adds one operator after x. `like` gives an earlier value of x's shape. */
function layersFor(g, draw, layout) {
  const sizeOf = (x) => axesOf(x.shape, layout).size;
  const sliding = (x, taps) => ({
    layout,
    strides: draw.maybe(2, 0.15) ?? 1,
    padding:
      Math.min(sizeOf(x).h, sizeOf(x).w) < taps
        ? 'same'
        : draw.of(['same', 'same', 'same', 'valid', 1]),
    activation: draw.maybe(draw.of(ACTIVATIONS), 0.3),
  });
  const filtering = (x, taps, outputs) => ({
    ...sliding(x, taps),
    filterLayout: 'hwio',
    bias: draw.floats([outputs]).data,
  });
  const conv = (taps) => (x) => {
    const { c } = sizeOf(x);
    const outputs = draw.maybe(c, 0.7) ?? draw.int(20);
    const filter = filterOf(draw, [taps, taps, c, outputs], taps * taps * c);
    return g.conv(x, filter, filtering(x, taps, outputs));
  };
  function dwconv(x) {
    const [taps, { c }] = [draw.of([3, 3, 5]), sizeOf(x)];
    return g.dwconv(x, filterOf(draw, [taps, taps, c, 1], taps * taps), filtering(x, taps, c));
  }
  const pool = (x) => g[draw.of(['maxpool', 'avgpool'])](x, { window: 3, ...sliding(x, 3) });
  function pad(x) {
    const margins = (chance) => draw.maybe([draw.int(2, 0), draw.int(2, 0)], chance) ?? [0, 0];
    const amounts = shapeIn(layout, {
      n: [0, 0],
      h: margins(0.8),
      w: margins(0.8),
      c: margins(0.2),
    });
    return g.pad(x, amounts, { value: draw.maybe(1, 0.15) });
  }
  const activate = (x) => g.activate(x, draw.of(ACTIVATIONS));
  const add = (x, like) =>
    g.add(
      ...draw.of([
        [x, like()],
        [like(), x],
      ]),
      { activation: draw.activation() },
    );
  return [
    ...[conv(1), conv(1), conv(3), dwconv, dwconv, pool, pad, activate, activate, add, add, add],
    (x) => conv(1)(dwconv(x)),
    (x) => draw.of([conv(3), dwconv, pool])(pad(x)),
    (x, like) => g.sub(x, like()),
    (x) => g.add(x, draw.constant(draw.within(x.shape, 0))),
    (x) => g.mul(x, g.activate(g.mean(x, { layout, keepDims: true }), 'sigmoid')),
    (x) => g.reshape(activate(g.reshape(x, [-1])), x.shape),
    (x) =>
      g.resize(x, { layout, size: draw.of([[sizeOf(x).h, sizeOf(x).w], draw.int(LONGEST_SIDE)]) }),
    (x, like) => conv(1)(g.concat([like(), x], { axis: layout.indexOf('c') })),
    (x) => {
      const { c } = sizeOf(x);
      const options = {
        layout,
        filterLayout: 'hwio',
        strides: 2,
        size: [sizeOf(x).h, sizeOf(x).w],
      };
      return g.convTranspose(x, filterOf(draw, [3, 3, c, c], 4 * c), options);
    },
  ];
}

/** Gives the inputs, and a call that builds the same network each time. */
export function randomGraph(seed) {
  const first = new Draw(seed);
  const layout = first.of(LAYOUTS);
  const size = {
    n: first.int(2),
    h: first.int(LONGEST_SIDE),
    w: first.int(LONGEST_SIDE),
    c: first.int(20),
  };
  for (let left = first.int(2); left > 0; left--) first.input(shapeIn(layout, size), 2);

  function call(g, inputs) {
    const draw = new Draw(-seed);
    const layers = layersFor(g, draw, layout);
    const values = [...inputs];
    for (let left = draw.int(14, 2); left > 0; left--) {
      const x = draw.maybe(draw.of(values), 0.2) ?? values.at(-1);
      const like = () => draw.of(values.filter(({ shape }) => `${shape}` === `${x.shape}`));
      values.push(draw.of(layers)(x, like));
    }
    return [values.at(-1), ...Array.from({ length: draw.int(2, 0) }, () => draw.of(values))];
  }
  return { call, inputs: first.inputs };
}
