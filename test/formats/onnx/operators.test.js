import { compileOnnx } from 'lanewise/onnx';
import { useEveryBuild } from '../../support/builds.js';
import { assertSameTensor } from './compare.js';
import {
  AttributeProto,
  floats,
  FunctionProto,
  ModelProto,
  modelProto,
  node,
  noise,
  onnxFile,
} from './files.js';
import { assertMatchesPeer } from './peer.js';
import { SAMPLES } from './samples.js';

const instances = useEveryBuild();

test.each(SAMPLES.map((sample) => [sample.name, sample]))('%s', (_, sample) =>
  assertMatchesPeer(instances, onnxFile(sample), [sample.inputs]),
);

// The peer does not have these forms, or differs from ONNX's own tests.
describe('by hand', () => {
  function run(nodes, inputs, rest) {
    const model = compileOnnx(instances[0], onnxFile({ inputs, nodes, ...rest }));
    const outputs = model.run(inputs);
    model.dispose();
    return outputs;
  }
  const tolerance = { relative: 1e-5, absolute: 1e-6 };
  const expectY = ({ y }, expected) => assertSameTensor(y, expected, 'y', tolerance);

  test('Resize with align_corners spreads over the fractional length', () => {
    const attributes = { mode: 'linear', coordinate_transformation_mode: 'align_corners' };
    const nodes = [node('y = Resize(x, , scales)', attributes)];
    // The length is 2.5, so the second output lies at 4 / 1.5.
    expectY(run(nodes, { x: floats([0, 3, 6, 9, 12]), scales: floats([0.5]) }), floats([0, 8]));
  });

  test('Swish', () => {
    const outputs = run(
      [node('y = Swish(x)', { alpha: 2 })],
      { x: floats([-1, 3]) },
      { opset: 24 },
    );
    expectY(outputs, floats([-1, 3].map((x) => x / (1 + Math.exp(-2 * x)))));
  });

  test('GroupNormalization of opset 18 has weights for each group', () => {
    const nodes = [node('y = GroupNormalization(x, scale, bias)', { num_groups: 2, epsilon: 0 })];
    const inputs = {
      x: floats([1, 3, 9, 5], [1, 4]),
      scale: floats([2, 3]),
      bias: floats([10, 20]),
    };
    expectY(run(nodes, inputs, { opset: 18 }), floats([8, 12, 23, 17], [1, 4]));
  });

  test('GRU with the batch first gives what transposing around it does', () => {
    const inputs = {
      x: noise([2, 5, 3]),
      w: noise([1, 12, 3]),
      r: noise([1, 12, 4]),
      h: noise([2, 1, 4]),
    };
    const swap = { perm: [1, 0, 2] };
    const { y } = run(
      [
        node('a = Transpose(x)', swap),
        node('b = Transpose(h)', swap),
        'c = GRU(a, w, r, , , b)',
        node('y = Transpose(c)', { perm: [2, 0, 1, 3] }),
      ],
      inputs,
    );
    expectY(run([node('y = GRU(x, w, r, , , h)', { layout: 1 })], inputs), y);
  });

  test("a function's attribute has its default unless the call gives it", () => {
    const alpha = { type: 1, refAttrName: 'alpha' };
    const functions = { 'b = F(a)': [node('b = LeakyRelu(a)', { alpha })] };
    const nodes = ['a = local.F(x)', node('y = local.F(a)', { alpha: 3 })];
    const {
      functions: [body],
      ...rest
    } = modelProto({ inputs: { x: floats([0]) }, nodes, functions });
    // onnx-proto is older than the field attribute_proto.
    const fallback = AttributeProto.encode({ name: 'alpha', type: 1, f: 0.5 }).finish();
    const writer = ModelProto.encode(rest)
      .uint32(25 * 8 + 2)
      .fork();
    FunctionProto.encode(body, writer)
      .uint32(11 * 8 + 2)
      .bytes(fallback)
      .ldelim();
    expectY(compileOnnx(instances[0], writer.finish()).run({ x: floats([-8]) }), floats([-12]));
  });
});
