// Small models of each operator in its several forms, with inputs to run them on.
import { toHalves } from '../../operators/network/half-bits.js';
import { floats, longs, node, noise, tensor } from './files.js';

const [INT64_MAX, INT64_MIN] = [2n ** 63n - 1n, -(2n ** 63n)];
const image = noise([2, 4, 7, 9]);
const line = noise([2, 4, 11]);
const matrix = noise([3, 5]);
const whole = tensor('int32', [7, -7, 0, 3, -1, 12], [2, 3]);
const bits = tensor('bool', [1, 0, 0, 1, 1, 0], [2, 3]);
const odd = floats([NaN, Infinity, -Infinity, 0, 1]);

/** Marks an operand after the first as an input of the model. The others are weights. */
const given = (value) => ({ ...value, isInput: true });

/** One node. An operand that is left out is null, and `gives` has each output's dtype. */
function one(operator, operands, attributes = {}, { opset = 21, gives = ['float32'] } = {}) {
  const names = operands.map((operand, index) => (operand ? `in${index}` : ''));
  const chosen = (isInput) =>
    Object.fromEntries(
      operands.flatMap((operand, index) =>
        operand && (index === 0 || operand.isInput === true) === isInput
          ? [[names[index], operand]]
          : [],
      ),
    );
  const outputs = Object.fromEntries(gives.map((dtype, index) => [`out${index}`, { dtype }]));
  const nodes = [node(`${Object.keys(outputs)} = ${operator}(${names})`, attributes)];
  const shapes = operands.map((operand) => (operand ? `[${operand.shape}]` : '-')).join(' ');
  const settings = Object.entries(attributes).map(
    ([name, value]) => `${name}=${value.dtype ?? value}`,
  );
  const name = [`${operator}-${opset}`, operands[0].dtype, shapes, ...settings].join(' ');
  return { name, opset, inputs: chosen(true), weights: chosen(false), nodes, outputs };
}

const each = (names, make) => names.split(' ').flatMap(make);
const [BOOL, INT32, INT64] = ['bool', 'int32', 'int64'].map((dtype) => ({ gives: [dtype] }));
const floatsOut = (count) => new Array(count).fill('float32');

const ELEMENTWISE = [
  ...each(
    'Abs Atan Ceil Cos Erf Exp Floor Gelu HardSwish Identity Mish Neg Relu Round Selu',
    (name) => one(name, [matrix]),
  ),
  ...each('Sigmoid Sign Sin Softplus Tanh', (name) => one(name, [matrix])),
  ...each('Log Reciprocal Sqrt', (name) => one(name, [noise([9], 2)])),
  ...each('Add Div Mul PRelu Sub', (name) => one(name, [image, noise([4, 1, 1], 2)])),
  ...each('Max Mean Min Sum', (name) => one(name, [matrix, given(noise([5])), noise([3, 1])])),
  ...each('Add Div Max Mod Mul', (name) =>
    one(name, [whole, tensor('int32', [2, -3, 5])], {}, INT32),
  ),
  ...each('Equal Greater GreaterOrEqual Less LessOrEqual', (name) =>
    one(name, [whole, tensor('int32', 3)], {}, BOOL),
  ),
  ...each('And Or Xor', (name) => one(name, [bits, tensor('bool', [1, 0, 1])], {}, BOOL)),
  ...each('Elu HardSigmoid LeakyRelu', (name) => [
    one(name, [matrix]),
    one(name, [matrix], { alpha: 1.5 }),
  ]),
  one('Not', [bits], {}, BOOL),
  one('Gelu', [matrix], { approximate: 'tanh' }),
  one('Mod', [matrix, floats(0.3)], { fmod: 1 }),
  one('Pow', [matrix, floats(2)]),
  one('Pow', [matrix, longs([3])]),
  one('Pow', [whole, floats(2)], {}, INT32),
  one('Where', [bits, given(noise([3])), floats(5)]),
  one('IsNaN', [odd], {}, BOOL),
  one('IsInf', [odd], {}, BOOL),
  one('IsInf', [odd], { detect_negative: 0 }, BOOL),
  one('Clip', [matrix], { min: -0.5, max: 0.25 }, { opset: 7 }),
  one('Clip', [matrix, null, floats(0.25)]),
  one('Clip', [matrix, given(floats(-0.5)), given(floats(0.5))]),
  one('Clip', [noise([7]), floats(0.5), floats(-0.5)]),
  one('Clip', [whole, tensor('int32', -1), tensor('int32', 5)], {}, INT32),
  one('Cast', [floats([2.7, -2.7, 0])], { to: 7 }, INT64),
  one('Cast', [whole], { to: 9 }, BOOL),
  one('Cast', [matrix], { to: 10 }, { gives: ['float16'] }),
  one('CastLike', [whole, floats(0)]),
  one('Dropout', [matrix], { ratio: { type: 1, f: 0.5 } }, { opset: 7 }),
  one('Dropout', [matrix, floats(0.5), tensor('bool', 0)], {}, { gives: ['float32', 'bool'] }),
  one('Mul', [toHalves(matrix), toHalves(floats(4))], {}, { gives: ['float16'] }),
];

const MOVES = [
  one('Reshape', [image, longs([0, -1, 3])]),
  one('Reshape', [floats([], [0, 3]), longs([3, 0])], { allowzero: 1 }),
  one('Reshape', [floats([4]), longs([])]),
  ...[0, 2, -1, 4].map((axis) => one('Flatten', [image], { axis })),
  one('Squeeze', [noise([1, 3, 1])]),
  one('Squeeze', [noise([1, 3, 1])], { axes: [-1] }, { opset: 11 }),
  one('Squeeze', [noise([1, 3, 1]), longs([0])]),
  one('Unsqueeze', [matrix], { axes: [3, 0] }, { opset: 9 }),
  one('Unsqueeze', [matrix, longs([-1, 1])]),
  one('Shape', [image], { start: 1, end: -1 }, INT64),
  one('Size', [image], {}, INT64),
  one('ConstantOfShape', [longs([2, 3])]),
  one('ConstantOfShape', [longs([2, 0])], { value: longs([7]) }, INT64),
  one('Range', [longs(10), longs(3), longs(-3)], {}, INT64),
  one('Range', [floats(0.5), floats(2), floats(0.25)]),
  one('Transpose', [line]),
  one('Transpose', [image], { perm: [0, 2, 3, 1] }),
  one('Concat', [matrix, given(noise([3, 2])), floats([], [3, 0])], { axis: -1 }),
  one('Expand', [noise([3, 1]), longs([2, 1, 4])]),
  one('Tile', [whole, longs([2, 3])], {}, INT32),
  one('Slice', [image], { starts: [1, -3], ends: [1000, -1], axes: [1, 3] }, { opset: 9 }),
  one('Slice', [matrix, longs([1, 0]), longs([INT64_MAX, INT64_MAX]), null, longs([1, 2])]),
  one('Slice', [image, longs([-1]), longs([INT64_MIN]), longs([-2]), longs([-2])]),
  one('Slice', [line, longs([INT64_MAX]), longs([-INT64_MAX]), longs([2]), longs([-1])]),
  one('Slice', [line, longs([-2]), longs([INT64_MAX]), longs([2]), longs([-3])]),
  one('Slice', [matrix, longs([4]), longs([2]), longs([1])]),
  one('Split', [matrix], { axis: 1, split: [2, 3] }, { opset: 11, gives: floatsOut(2) }),
  one('Split', [matrix, longs([1, 0, 2])], {}, { gives: floatsOut(3) }),
  one('Split', [line], { axis: -1, num_outputs: 3 }, { gives: floatsOut(3) }),
  one('Pad', [matrix], { pads: [1, 0, 2, 3], value: 1.5 }, { opset: 7 }),
  one('Pad', [matrix, longs([1, -1, -1, 2]), given(floats(9))]),
  one('Pad', [whole, longs([1, 2]), null, longs([-1])], {}, INT32),
  ...each('edge reflect wrap', (mode) =>
    one('Pad', [image, longs([0, 0, 1, 2, 0, 0, 3, 1])], { mode }),
  ),
  ...each('DCR CRD', (mode) => one('DepthToSpace', [noise([2, 8, 3, 5])], { blocksize: 2, mode })),
  one('SpaceToDepth', [noise([2, 3, 4, 6])], { blocksize: 2 }),
];

const places = longs([1, -1, 0, 2, 2, 0], [3, 2]);
const corners = [0, 0, 1, 1, 0, 0.1, 1, 1.1, 0, 5, 1, 6, 0, 5.2, 1, 6.2, 9, 9, 8, 8];
const [boxes, scores] = [floats(corners, [1, 5, 4]), given(noise([1, 2, 5], 1))];

const INDEXING = [
  one('Gather', [image, longs(-1)], { axis: 2 }),
  one('Gather', [matrix, longs([1])]),
  one('Gather', [matrix, given(places)], { axis: 1 }),
  one('GatherElements', [matrix, places], { axis: 1 }),
  one('GatherND', [image, longs([1, 2, 0, -1], [2, 2])]),
  one('GatherND', [line, longs([3, 0], [2, 1])], { batch_dims: 1 }),
  ...each('none add max', (reduction) => [
    one('ScatterElements', [matrix, places, noise([3, 2])], { axis: 1, reduction }),
    one('ScatterND', [matrix, longs([2, 0], [2, 1]), given(noise([2, 5]))], { reduction }),
  ]),
  one('ArgMax', [image], { axis: 1, keepdims: 0 }, INT64),
  one('ArgMin', [floats([1, 0, 0, 2])], { select_last_index: 1 }, INT64),
  one('TopK', [matrix], { k: 2 }, { opset: 9, gives: ['float32', 'int64'] }),
  one('TopK', [line, longs([3])], { axis: 1, largest: 0 }, { gives: ['float32', 'int64'] }),
  one('OneHot', [places, longs(4), floats([-1, 3])], { axis: 1 }),
  one('Trilu', [line]),
  one('Trilu', [matrix, longs(-1)], { upper: 0 }),
  one('CumSum', [line, longs(-1)], { exclusive: 1, reverse: 1 }),
  one('NonZero', [bits], {}, INT64),
  one('NonZero', [floats([0, 0])], {}, INT64),
  one('NonMaxSuppression', [boxes, scores, longs([INT64_MAX]), floats([0.5])], {}, INT64),
  one(
    'NonMaxSuppression',
    [boxes, scores, longs([2]), floats([0.5]), floats([1])],
    { center_point_box: 1 },
    INT64,
  ),
  one('NonMaxSuppression', [boxes, scores], {}, INT64),
];

const perChannel = [1, 0, 0.5, 2].map((mean) => noise([4], mean));

const LINES = [
  ...each('L1 L2 LogSumExp Max Mean Min Prod Sum SumSquare', (kind) => [
    one(`Reduce${kind}`, [line], { axes: [0, -1], keepdims: 0 }, { opset: 11 }),
    one(`Reduce${kind}`, [line, longs([1])]),
  ]),
  one('ReduceMean', [image]),
  one('ReduceSum', [matrix, longs([])], { noop_with_empty_axes: 1 }),
  one('ReduceL2', [whole, longs([1])], {}, INT32),
  one('ReduceLogSumExp', [noise([2, 3], 200), longs([1])]),
  ...each('GlobalAveragePool GlobalMaxPool', (name) => [one(name, [image]), one(name, [line])]),
  ...each('Softmax LogSoftmax', (name) => [
    one(name, [line], {}, { opset: 11 }),
    one(name, [line]),
    one(name, [image], { axis: 1 }),
  ]),
  one('BatchNormalization', [image, ...perChannel], { epsilon: 0.01 }, { opset: 9 }),
  one('BatchNormalization', [noise([3, 4]), ...perChannel]),
  one('InstanceNormalization', [line, ...perChannel.slice(0, 2)]),
  one('GroupNormalization', [image, ...perChannel.slice(0, 2)], { num_groups: 2 }),
  one('LayerNormalization', [line, noise([11]), noise([11], 1)]),
  one('LayerNormalization', [line, noise([4, 11])], { axis: 1 }, { gives: floatsOut(3) }),
  one('RMSNormalization', [line, noise([11])], { epsilon: 0.1 }, { opset: 23 }),
  ...[1, 2].map((p) => one('LpNormalization', [floats([0, 0, 3, -4], [2, 2])], { p })),
  one('LRN', [image], { size: 3, alpha: 0.5, bias: 2 }),
];

const equation = (text, ...shapes) =>
  one(
    'Einsum',
    shapes.map((shape) => given(noise(shape))),
    { equation: text },
  );

const PRODUCTS = [
  one('MatMul', [line, noise([11, 3])]),
  one('MatMul', [line, given(noise([11]))]),
  one('MatMul', [image, given(noise([4, 9, 2]))]),
  one('Gemm', [matrix, noise([4, 5]), noise([4])], { transB: 1 }, { opset: 9 }),
  one('Gemm', [matrix, noise([3, 3]), noise([1, 3])], { transA: 1, alpha: 0.5, beta: 2 }),
  one('Gemm', [matrix, noise([5, 3]), noise([3, 1])]),
  one('Gemm', [matrix, given(noise([2, 5])), floats(1)], { transB: 1, alpha: 2 }),
  one('Gemm', [matrix, noise([5, 2])]),
  equation('bhqd,bhkd->bhqk', [2, 3, 4, 5], [2, 3, 6, 5]),
  equation('bchw, bkc -> bkhw', [2, 3, 4, 5], [2, 6, 3]),
  equation('...ij,...jk', [2, 1, 3, 4], [2, 5, 4, 2]),
  equation('ij,kl->ki', [2, 3], [4, 5]),
  equation('i,i', [5], [5]),
  equation('ijk->ki', [2, 3, 4]),
];

const WINDOWS = [
  one('Conv', [image, noise([6, 4, 3, 2]), noise([6])], { pads: [1, 0, 2, 1], strides: [2, 1] }),
  one('Conv', [image, noise([4, 1, 3, 3])], { group: 4, dilations: [2, 1] }, { opset: 7 }),
  one('Conv', [image, given(noise([6, 2, 1, 1]))], { group: 2 }),
  one('Conv', [line, noise([3, 4, 3]), noise([3])], { pads: [2, 1], strides: [2], dilations: [2] }),
  ...each('SAME_UPPER SAME_LOWER VALID', (mode) => [
    one('Conv', [image, noise([2, 4, 2, 4])], { auto_pad: mode, strides: [2, 2] }),
    one('ConvTranspose', [image, noise([4, 2, 3, 3])], { auto_pad: mode, strides: [2, 2] }),
    one('MaxPool', [line], { auto_pad: mode, kernel_shape: [2] }),
  ]),
  one('ConvTranspose', [image, noise([4, 3, 3, 2]), noise([3])], {
    strides: [2, 3],
    pads: [1, 0, 0, 1],
    output_padding: [1, 2],
  }),
  one('ConvTranspose', [image, noise([4, 3, 2, 3]), noise([6])], { group: 2, dilations: [3, 2] }),
  one('ConvTranspose', [image, noise([4, 1, 3, 3])], { strides: [2, 2], output_shape: [14, 16] }),
  one('ConvTranspose', [line, noise([4, 2, 4])], { strides: [2], pads: [1, 1], dilations: [2] }),
  ...each('MaxPool AveragePool', (name) => [
    one(name, [image], { kernel_shape: [3, 2] }, { opset: 7 }),
    one(name, [image], { kernel_shape: [2, 2], strides: [2, 2], ceil_mode: 1 }),
    one(name, [line], { kernel_shape: [3], pads: [1, 2], dilations: [2] }),
  ]),
  one('AveragePool', [image], { kernel_shape: [3, 3], pads: [1, 1, 1, 1], count_include_pad: 1 }),
  one(
    'MaxPool',
    [tensor('int8', [-5, -3, -128, 127], [1, 1, 4])],
    { kernel_shape: [2] },
    { gives: ['int8'] },
  ),
  one('GridSample', [image, given(noise([2, 3, 5, 2]))], { mode: 'bilinear' }, { opset: 16 }),
  one('GridSample', [image, noise([2, 3, 5, 2], 0.5)], {
    mode: 'cubic',
    padding_mode: 'reflection',
    align_corners: 1,
  }),
];

const resize = (x, to, attributes, options) =>
  one('Resize', to.dtype === 'int64' ? [x, null, null, to] : [x, null, to], attributes, options);
const TRANSFORMATIONS =
  'half_pixel half_pixel_symmetric pytorch_half_pixel align_corners asymmetric';

const RESIZES = [
  ...each(TRANSFORMATIONS, (transformation) =>
    each('nearest linear cubic', (mode) => {
      const attributes = { mode, coordinate_transformation_mode: transformation };
      return [
        resize(image, longs([2, 4, 21, 4]), attributes),
        resize(image, floats([1, 1, 2, 3]), attributes),
      ];
    }),
  ),
  ...each('round_prefer_ceil floor ceil', (rounding) =>
    resize(image, floats([1, 1, 0.6, 1.7]), { nearest_mode: rounding }),
  ),
  ...[{ opset: 18 }, { producerName: 'pytorch' }].map((dialect) => ({
    ...resize(image, floats([1, 1, 0.5, 1.5]), {
      mode: 'linear',
      coordinate_transformation_mode: 'align_corners',
    }),
    ...dialect,
    name: `Resize with align_corners to a fractional length, for ${JSON.stringify(dialect)}`,
  })),
  ...each('linear cubic', (mode) => resize(image, longs([2, 4, 3, 4]), { mode, antialias: 1 })),
  resize(image, floats([1, 1, 2, 2]), { mode: 'cubic', cubic_coeff_a: -0.5, exclude_outside: 1 }),
  resize(image, longs([5, 5]), { axes: [3, 2], keep_aspect_ratio_policy: 'not_smaller' }),
  resize(image, floats([1, 2, 3, 1]), { mode: 'linear' }),
  resize(image, floats([2, 1, 0.5, 2]), {}),
  resize(line, floats([1, 1, 2.5]), { mode: 'linear' }),
  resize(whole, longs([4, 5]), {}, INT32),
  one('Resize', [image, floats([]), floats([]), longs([2, 4, 14, 18])], {}, { opset: 11 }),
  one('Resize', [image, floats([0, 0, 0.25, 0.5, 1, 1, 1.25, 0.75]), null, longs([2, 4, 5, 5])], {
    mode: 'linear',
    coordinate_transformation_mode: 'tf_crop_and_resize',
    extrapolation_value: 9,
  }),
  ...each('nearest linear', (mode) => [
    one('Upsample', [image], { mode, scales: [1, 1, 2, 1.5] }, { opset: 7 }),
    one('Upsample', [image, floats([1, 1, 3, 2])], { mode }, { opset: 9 }),
    one('Resize', [image, floats([1, 1, 0.6, 2])], { mode }, { opset: 10 }),
  ]),
];

/** 5 steps, a batch of 2, 3 features and 4 units. */
function recurrent(operator, direction, attributes = {}) {
  const [count, gates] = [direction === 'bidirectional' ? 2 : 1, operator === 'LSTM' ? 16 : 12];
  const states = [0, 0.5]
    .slice(operator === 'LSTM' ? 0 : 1)
    .map((mean) => given(noise([count, 2, 4], mean)));
  const weights = [noise([count, gates, 3]), noise([count, gates, 4]), noise([count, 2 * gates])];
  const lengths = direction === 'forward' ? null : given(tensor('int32', [5, 3]));
  const operands = [noise([5, 2, 3]), ...weights, lengths, ...states];
  if (attributes.clip && operator === 'LSTM') operands.push(noise([count, 12]));
  return one(
    operator,
    operands,
    { hidden_size: 4, direction, ...attributes },
    { gives: floatsOut(1 + states.length) },
  );
}

const heads = (count, length) => given(noise([2, count, length, 4], length / 10));
const caches = [noise([6, 2]), noise([6, 2], 0.5), given(longs([0, 5, 2, 1, 1, 4], [2, 3]))];

const SEQUENCES = [
  ...each('forward reverse bidirectional', (direction) => [
    recurrent('LSTM', direction),
    recurrent('GRU', direction),
  ]),
  recurrent('LSTM', 'forward', { clip: 0.8, activations: ['Sigmoid', 'Tanh', 'Tanh'] }),
  recurrent('GRU', 'forward', { linear_before_reset: 1 }),
  one(
    'Attention',
    [heads(4, 3), heads(2, 5), heads(2, 5), noise([3, 5])],
    { scale: 0.3 },
    { opset: 23 },
  ),
  one(
    'Attention',
    [noise([2, 3, 8]), given(noise([2, 3, 8], 1)), given(noise([2, 3, 6]))],
    { q_num_heads: 2, kv_num_heads: 2, is_causal: 1 },
    { opset: 23 },
  ),
  one(
    'Attention',
    [
      heads(2, 3),
      heads(2, 1),
      heads(2, 1),
      tensor('bool', [1, 0, 1, 0, 1, 1, 1, 1, 0], [3, 3]),
      heads(2, 2),
      heads(2, 2),
    ],
    {},
    { opset: 23, gives: floatsOut(3) },
  ),
  one('RotaryEmbedding', [heads(2, 3), ...caches], {}, { opset: 23 }),
  one(
    'RotaryEmbedding',
    [noise([2, 3, 12]), ...caches],
    { num_heads: 2, rotary_embedding_dim: 4, interleaved: 1 },
    { opset: 23 },
  ),
];

const branch = (...nodes) => ({ nodes, outputs: { result: {} } });
const reference = (name) => ({ type: 1, refAttrName: name });
const typed = (value, field, values = Array.from(value.data)) => ({
  ...value,
  fields: { [field]: values },
});

/** Ways in which files are written, and not single operators. */
const GRAPHS = [
  {
    name: 'shape arithmetic',
    inputs: { x: image },
    weights: { zero: longs(0), axes: longs([0]), rest: longs([-1]), two: longs(2) },
    nodes: [
      'shape = Shape(x)',
      'batch = Gather(shape, zero)',
      'twice = Mul(batch, two)',
      'rows = Unsqueeze(twice, axes)',
      node('sizes = Concat(rows, rest)', { axis: 0 }),
      'y = Reshape(x, sizes)',
    ],
  },
  {
    name: 'Constant nodes in every form',
    inputs: { x: matrix },
    nodes: [
      node('a = Constant()', { value: noise([5]) }),
      node('b = Constant()', { value_float: 2.5 }),
      node('c = Constant()', { value_floats: [1, 2, 3, 4, 5] }),
      node('zero = Constant()', { value_int: 0 }),
      node('sizes = Constant()', { value_ints: [5, -1] }),
      node('large = Constant()', { value_int: { type: 2, i: '-9007199254740993' } }),
      'sum = Sum(x, a, b, c)',
      'turned = Reshape(sum, sizes)',
      'y = Gather(turned, zero)',
    ],
    outputs: { y: {}, large: { dtype: 'int64' } },
  },
  {
    name: 'weights in typed fields',
    inputs: { x: matrix },
    weights: {
      a: typed(noise([5]), 'floatData'),
      b: typed(tensor('float64', [0.5]), 'doubleData'),
      c: typed(toHalves(floats([-1.5])), 'int32Data'),
      d: typed(tensor('int8', [-128, 127]), 'int32Data'),
      e: typed(longs([0, 0, 0]), 'int64Data', ['9007199254740993', `${INT64_MIN}`, -1]),
    },
    nodes: [
      node('f = Cast(b)', { to: 1 }),
      node('g = Cast(c)', { to: 1 }),
      'y = Sum(x, a, f, g)',
      'bytes = Identity(d)',
      'wide = Identity(e)',
    ],
    outputs: { y: {}, bytes: { dtype: 'int8' }, wide: { dtype: 'int64' } },
  },
  {
    name: 'float64 inside',
    inputs: { x: matrix },
    weights: { w: tensor('float64', [1, 2, 3, 4, 5]) },
    nodes: [
      node('wide = Cast(x)', { to: 11 }),
      'product = Mul(wide, w)',
      node('y = Cast(product)', { to: 1 }),
    ],
  },
  {
    name: 'nodes out of order, and an input as an output',
    inputs: { x: matrix },
    nodes: ['y = Sub(b, a)', 'b = Exp(a)', 'a = Neg(x)'],
    outputs: { y: {}, x: {} },
  },
  ...[0, 1].flatMap((value) =>
    [true, false].map((isInput) => ({
      name: `If on ${isInput ? 'an input' : 'a constant'} of ${value}, with another inside`,
      inputs: { x: matrix, ...(isInput && { condition: tensor('bool', value) }) },
      weights: { w: noise([5]), ...(!isInput && { condition: tensor('bool', value) }) },
      nodes: [
        'outer = Relu(x)',
        node('chosen = If(condition)', {
          then_branch: { ...branch('result = Add(outer, own)'), weights: { own: floats(3) } },
          else_branch: branch(
            'opposite = Not(condition)',
            node('result = If(opposite)', {
              then_branch: { nodes: ['inner = Mul(x, w)'], outputs: { inner: {} } },
              else_branch: { nodes: ['other = Identity(x)'], outputs: { other: {} } },
            }),
          ),
        }),
        'y = Neg(chosen)',
      ],
    })),
  ),
  {
    name: 'functions with attribute references and inputs left out',
    inputs: { x: matrix },
    weights: { top: floats(0.5) },
    functions: {
      'out = Leak(in, limit)': [
        node('leaked = LeakyRelu(in)', { alpha: reference('slope') }),
        node('low = Constant()', { value: floats(-0.2) }),
        'out = Clip(leaked, low, limit)',
      ],
      'out = Twice(in)': [
        node('once = local.Leak(in)', { slope: reference('alpha') }),
        'out = local.Leak(once)',
      ],
    },
    nodes: [
      node('a = local.Twice(x)', { alpha: 0.5 }),
      node('b = local.Leak(x, top)', { slope: { type: 1, f: 0.1 } }),
      'y = Add(a, b)',
    ],
  },
  ...[
    ['', { keepdims: 0 }],
    ['two', {}],
    ['sizes', {}],
  ].map(([split, attributes]) => ({
    name: `SplitToSequence ${split} with SequenceAt`,
    inputs: { x: matrix },
    weights: { two: longs(2), sizes: longs([1, 3, 1]), last: longs(-1), second: longs(1) },
    nodes: [
      node(`parts = SplitToSequence(x, ${split})`, { axis: 1, ...attributes }),
      'y = SequenceAt(parts, last)',
      'z = SequenceAt(parts, second)',
    ],
    outputs: { y: {}, z: {} },
  })),
  {
    name: 'work on an output whose size depends on the data',
    inputs: { x: noise([9]) },
    weights: { zero: floats(0) },
    nodes: [
      'positive = Greater(x, zero)',
      'found = NonZero(positive)',
      'picked = Gather(x, found)',
      'y = Sqrt(picked)',
    ],
  },
];

export const SAMPLES = [
  ELEMENTWISE,
  MOVES,
  INDEXING,
  LINES,
  PRODUCTS,
  WINDOWS,
  RESIZES,
  SEQUENCES,
  GRAPHS,
].flat();
