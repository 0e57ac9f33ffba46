// One use of each way into the library, for tests of how it behaves as memory changes.
import { compileTflite } from 'lanewise/tflite';
import { tfliteFile } from '../../../bench/peers/tflite-file.js';
import { toHalves } from '../../operators/network/half-bits.js';
import { randomTensor } from '../../support/random.js';
import { floats, graphOf, input, op, SAME } from '../../formats/tflite/graphs.js';

function resultsOf(plan, fill) {
  try {
    fill(plan.inputs[0]);
    plan.invoke();
    return plan.outputs.map((port) => port.read());
  } finally {
    plan.dispose();
  }
}

function everyOperator(g, x) {
  const weights = (...shape) => toHalves(randomTensor(shape, 2));
  const padded = g.pad(
    x,
    [0, 1, 1, 0].map((cells) => [cells, cells]),
  );
  const a = g.conv(padded, weights(3, 3, 4, 4), { activation: 'hardswish' });
  const b = g.prelu(g.add(a, g.dwconv(a, weights(3, 3, 4, 1), { padding: 'same' })), 0.5);
  const c = g.convTranspose(g.maxpool(b, { window: 2 }), weights(3, 3, 4, 4), { strides: 2 });
  const d = g.depthToSpace(g.resize(g.concat([c, g.mul(c, c)]), { size: 3 }), { blockSize: 2 });
  return [d, g.softmax(g.dense(g.mean(d), weights(2, 5)))];
}

/** Something for each pass to rewrite. */
function exported(g, x) {
  const weights = (...shape) => randomTensor(shape, 2);
  const padded = g.pad(
    g.transpose(x, [0, 3, 1, 2]),
    [0, 0, 1, 1].map((cells) => [cells, cells]),
  );
  const made = g.conv(g.mul(padded, 2), weights(4, 4, 3, 3), { layout: 'nchw' });
  const a = g.batchNorm(made, weights(4), 2);
  const [b, c] = g.split(g.mul(a, g.sigmoid(a)), 2, { axis: 1 });
  const spread = g.sqrt(g.add(g.reduceMean(g.mul(b, b), { axes: 1, keepDims: true }), 1));
  return g.concat([g.div(b, spread), g.neg(g.abs(c))], { axis: 1 });
}

/** Named functions of an instance, which leave nothing allocated and give their results. */
export function workloads(side) {
  const shape = [1, side, side, 4];
  const [x, bias] = [randomTensor(shape, 1), randomTensor([4], 3).data];
  const halves = toHalves(x);
  const filter = (...sizes) => randomTensor(sizes, 2);
  const pixels = Uint8Array.from(x.data, (value) => 128 + 127 * value);
  const file = tfliteFile(
    graphOf(op('CONV_2D', [input(...shape), floats(4, 3, 3, 4), floats(4)], shape, [SAME, 1, 1])),
  );
  const network = (lw, dtype) => lw.compile((g) => everyOperator(g, g.input(shape, { dtype })));
  return Object.entries({
    dwconv: (lw) => lw.dwconv(x, toHalves(filter(3, 3, 4, 1)), { bias, activation: 'sigmoid' }),
    'direct conv': (lw) => lw.conv(halves, filter(2, 2, 4, 4), { bias }),
    'Winograd conv': (lw) => lw.conv(x, filter(3, 3, 4, 4), { algorithm: 'winograd' }),
    maxpool: (lw) => lw.maxpool(x, { window: 2, layout: 'nchw' }),
    avgpool: (lw) => lw.avgpool(x, { window: 4, strides: 1 }),
    'a network on pixels': (lw) => resultsOf(network(lw), (port) => port.writePixels(pixels)),
    'a network of halves': (lw) => resultsOf(network(lw, 'float16'), (port) => port.write(halves)),
    'a network that is rewritten': (lw) =>
      resultsOf(
        lw.compile((g) => exported(g, g.input(shape))),
        (port) => port.write(x),
      ),
    'a .tflite file': (lw) =>
      resultsOf(compileTflite(lw, file), (port) => port.write((view) => view.set(x.data))),
  });
}
