import { runInNewContext } from 'node:vm';
import { describe, expect, test } from '@jest/globals';
import { assertClose } from '../support/compare.js';
import { withFreshInstance } from '../support/instance.js';
import { compileJob, makeJob, runJob } from '../conformance/cases/jobs.js';
import { operators } from '../conformance/cases/operators/index.js';
import { randomStream } from '../support/random.js';
import { reference } from '../conformance/reference/reference.js';
import { LAYOUTS } from '../conformance/cases/sweeps.js';

let lw;
withFreshInstance((instance) => (lw = instance));

/** The job with each of its typed arrays replaced by convert(array). */
function mapArrays({ op, input, filter, options }, convert) {
  const convertTensor = ({ data, shape }) => ({ data: convert(data), shape: [...shape] });
  return {
    op,
    input: convertTensor(input),
    filter: filter && convertTensor(filter),
    options: options.bias ? { ...options, bias: convert(options.bias) } : options,
  };
}

function copyInto(target, data) {
  target.set(data);
  return target;
}

const STORAGE = {
  subarrays: (data) => copyInto(new Float32Array(data.length + 6).fill(NaN).subarray(3, -3), data),
  'shared buffers': (data) =>
    copyInto(new Float32Array(new SharedArrayBuffer(data.byteLength)), data),
  'arrays of another realm': (data) => runInNewContext('Float32Array.from(data)', { data }),
};

describe.each(operators)('$op', ({ toSpec, common }) => {
  function jobIn(layout) {
    const spec = toSpec({ n: 2, h: 8, w: 9, c: 6 }, { ...common[1], layout }, randomStream(1));
    return makeJob({ ...spec, bias: true, options: { ...spec.options, activation: undefined } });
  }
  const job = jobIn(undefined);
  const expected = runJob(reference, job);

  test('gives a plain tensor that owns its memory', () => {
    const result = runJob(lw, job);
    expect(result).toStrictEqual({
      data: expect.any(Float32Array),
      shape: expected.shape,
      dtype: 'float32',
      layout: 'nhwc',
    });
    expect(result.data.buffer.byteLength).toBe(result.data.byteLength);
    runJob(
      lw,
      mapArrays(job, (data) => data.map(() => 7)),
    );
    assertClose(result, expected);
  });

  test.each(LAYOUTS)('takes %s from the option, the input or both', (layout) => {
    const named = jobIn(layout);
    const both = { ...named, input: { ...named.input, layout } };
    const own = { ...both, options: { ...named.options, layout: undefined } };
    for (const variant of [named, both, own]) {
      const result = runJob(lw, variant);
      expect(result.layout).toBe(layout);
      assertClose(result, runJob(reference, named));
    }
  });

  test("takes ONNX Runtime's dims, and ignores a tensor's other properties", () => {
    const toOnnx = ({ data, shape }) => ({ data, dims: shape, type: 'float32', size: data.length });
    const filter = job.filter && toOnnx(job.filter);
    const input = { ...toOnnx(job.input), layout: 'nhwc' };
    assertClose(runJob(lw, { ...job, input, filter }), expected);
  });

  test.each(Object.entries(STORAGE))('takes %s', (name, convert) => {
    const stored = mapArrays(job, convert);
    assertClose(runJob(lw, stored), expected);
    const plan = compileJob(lw, stored);
    assertClose(plan.run(stored.input)[0], expected);
    assertClose(plan.run(stored.input.data)[0], expected);
    const into = convert(new Float32Array(expected.data.length));
    plan.outputs[0].read(into);
    assertClose({ data: into, shape: expected.shape }, expected);
  });

  test('takes shapes and options of another realm', () => {
    const foreign = (value) => runInNewContext('JSON.parse(text)', { text: JSON.stringify(value) });
    const { bias, ...plain } = job.options;
    const options = foreign({ ...plain, dilations: [1, 1], activation: { max: 1000 } });
    if (bias) options.bias = bias;
    const input = { ...job.input, shape: foreign(job.input.shape) };
    assertClose(runJob(lw, { ...job, input, options }), expected);
  });

  test('changes no argument, and shares none with the result', () => {
    const used = jobIn(undefined);
    const result = runJob(lw, used);
    result.data.fill(0);
    result.shape.fill(0);
    expect(used).toStrictEqual(job);
  });

  test('reads its arguments afresh on each call', () => {
    const reused = jobIn(undefined);
    runJob(lw, reused);
    mapArrays(reused, (data) => data.reverse());
    assertClose(runJob(lw, reused), runJob(reference, reused));
  });

  test('leaves nothing allocated', () => {
    const before = lw.bytesInUse;
    runJob(lw, job);
    expect(lw.bytesInUse).toBe(before);
  });
});

describe('options', () => {
  const x = { data: Float32Array.of(1, 2, 3, 4), shape: [1, 2, 2, 1] };
  const double = { data: Float32Array.of(2), shape: [1, 1, 1, 1] };

  test('can be left out of a convolution', () => {
    expect([...lw.dwconv(x, double).data]).toEqual([2, 4, 6, 8]);
  });

  test('that are undefined are absent', () => {
    const names = ['layout', 'strides', 'dilations', 'padding', 'activation', 'stride'];
    const absent = Object.fromEntries(names.map((name) => [name, undefined]));
    expect([...lw.dwconv(x, double, { ...absent, bias: undefined }).data]).toEqual([2, 4, 6, 8]);
    expect([...lw.maxpool(x, { ...absent, window: 2, ceil: undefined }).data]).toEqual([4]);
  });
});

test('a result carries its layout into the next call', () => {
  const x = { data: Float32Array.of(1, 2, 3, 4, 8, 7, 6, 5), shape: [1, 2, 2, 2] };
  const y = lw.maxpool(lw.maxpool(x, { window: [1, 2], layout: 'nchw' }), { window: [2, 1] });
  expect([y.layout, y.shape, [...y.data]]).toEqual(['nchw', [1, 2, 1, 1], [4, 8]]);
});
