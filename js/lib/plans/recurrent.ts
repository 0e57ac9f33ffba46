/** Whole LSTM and GRU layers. The input's part of every step is one product, made beforehand. */
import { formatShape } from '../tensors.ts';
import type { Attributes } from './attributes.ts';
import type { Graph, GraphValue, Inputs } from './graph.ts';
import { cast, reshape } from './shapes.ts';

function checkFit(name: string, value: GraphValue, shape: readonly number[]): void {
  if (formatShape(value.shape) === formatShape(shape)) return;
  throw new RangeError(
    `${name} must have shape ${formatShape(shape)}, not ${formatShape(value.shape)}`,
  );
}

/**
 * Takes ONNX's inputs in their order: X [T, B, I], and the constants W [D, G * H, I] and
 * R [D, G * H, H]; then, if they are there, the constant B [D, 2 * G * H], lengths, h, and for an
 * LSTM c and peepholes. Gives Y [T, D, B, H] and the last states.
 */
export function recurrentLayer(
  graph: Graph,
  kind: 'lstm' | 'gru',
  inputs: Inputs,
  attributes: Attributes,
): GraphValue[] {
  // Halves are rounded only once, at the end.
  const [x, w, r, b, lengths, h, c, peepholes] = inputs.map((input) =>
    input?.dtype === 'float16' ? cast(graph, input, 'float32') : input,
  );
  if (x?.shape.length !== 3 || r?.shape.length !== 3 || !w) {
    throw new RangeError(`${kind} needs an input and both weights, of three dimensions each`);
  }
  const [steps, batch, width] = x.shape;
  const [directions, gates] = r.shape;
  checkFit('weight', w, [directions, gates, width]);
  if (b) checkFit('the biases together', b, [directions, 2 * gates]);
  const [inputBias, recurrentBias] = b ? graph.splitAlong(b, 1, [gates, gates]) : [];
  const bias = b && kind === 'lstm' ? graph.apply('add', [inputBias, recurrentBias]) : inputBias;
  const filter = reshape(graph, w, [directions * gates, width]);
  const product = graph.apply('dense', [x, filter, bias], { filterLayout: 'ohwi' });
  const given = reshape(graph, product, [steps, batch, directions, gates]);
  const rest = kind === 'lstm' ? [h, c, peepholes] : [recurrentBias, h];
  const counts = lengths?.dtype === 'int64' ? cast(graph, lengths, 'int32') : lengths;
  const { dtype } = inputs[0] ?? x;
  return graph
    .applyAll(kind, [given, r, ...rest, counts], attributes)
    .map((result) => cast(graph, result, dtype));
}
