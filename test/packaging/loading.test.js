import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { describe, expect, test } from '@jest/globals';
import { load, supportedBuilds } from 'lanewise';
import { BUILDS } from '../support/builds.js';
import { expectBadArgument, thrownBy } from '../support/instance.js';

const x = { data: Float32Array.of(1, 4, 3, 2), shape: [1, 2, 2, 1] };
const largest = (lw) => lw.maxpool(x, { window: 2 }).data[0];
const compilePool = (lw, { shape } = x) =>
  lw.compile((g) => g.maxpool(g.input(shape), { window: 2 }));

describe('load', () => {
  test('lists known builds, best first', () => {
    const builds = supportedBuilds();
    expect(BUILDS).toEqual(expect.arrayContaining(builds));
    expect(new Set(builds).size).toBe(builds.length);
    expect(builds.at(-1)).toBe('scalar');
    const family = process.arch.startsWith('arm') ? 'arm' : 'x86';
    const level = builds.includes(`relaxed-${family}`) ? 'relaxed' : 'simd';
    expect(builds[0]).toBe(`${level}-${family}`);
  });

  test.each([[undefined], [{}], [{ build: undefined, threads: undefined }]])(
    'takes the best build and one thread given %j',
    async (options) => {
      const lw = await load(options);
      expect([lw.build, lw.threads, largest(lw)]).toEqual([supportedBuilds()[0], 1, 4]);
      lw.dispose();
    },
  );

  test('makes independent instances', async () => {
    const [first, second] = await Promise.all([load(), load()]);
    const idle = second.bytesInUse;
    compilePool(first);
    expect(second.bytesInUse).toBe(idle);
    first.dispose();
    expect(largest(second)).toBe(4);
    second.dispose();
  });

  test.each([
    [{ build: 'avx512' }, ['build', 'avx512', 'scalar']],
    [{ threads: 0 }, ['threads', '0']],
    [{ threads: 1.5 }, ['threads', '1.5']],
    [{ threads: 'many' }, ['threads', 'many', 'auto']],
    [{ thread: 2 }, [/thread\b/, 'threads']],
    ['scalar', ['options']],
  ])('refuses %j', async (options, mentions) => {
    expectBadArgument(await load(options).catch((error) => error), ...mentions);
  });
});

describe('entry points', () => {
  test('require works inside Jest', async () => {
    const required = createRequire(import.meta.url)('lanewise');
    expect(required.supportedBuilds()).toEqual(supportedBuilds());
    const lw = await required.load();
    expect(largest(lw)).toBe(4);
    lw.dispose();
  });

  test.each([
    ['commonjs', "const { load } = require('lanewise');"],
    ['module', "import { load } from 'lanewise';"],
  ])('a %s program runs in Node with no flags, and exits', (type, header) => {
    const program = `${header}
      const x = { data: Float32Array.of(1, 4, 3, 2), shape: [1, 2, 2, 1] };
      load().then((lw) => console.log(lw.maxpool(x, { window: 2 }).data.join()));`;
    const output = execFileSync(process.execPath, [`--input-type=${type}`], {
      cwd: new URL('../..', import.meta.url),
      input: program,
      encoding: 'utf8',
    });
    expect(output).toBe('4\n');
  });
});

describe.each(['dispose', Symbol.dispose])('%p', (dispose) => {
  test('of a plan frees it and leaves the others working', async () => {
    const lw = await load();
    const kept = compilePool(lw);
    const before = lw.bytesInUse;
    const plan = compilePool(lw);
    expect(lw.bytesInUse).toBeGreaterThan(before);
    plan[dispose]();
    expect(lw.bytesInUse).toBe(before);
    const successor = compilePool(lw);
    plan[dispose]();
    expect([kept.run(x)[0].data[0], successor.run(x)[0].data[0]]).toEqual([4, 4]);
    lw.dispose();
  });

  test.each(['plan', 'instance'])('of the %s ends every use of the plan', async (which) => {
    const lw = await load();
    const rgb = { data: new Float32Array(12), shape: [1, 2, 2, 3] };
    const plan = compilePool(lw, rgb);
    const { inputs, outputs } = plan;
    (which === 'plan' ? plan : lw)[dispose]();
    const uses = [
      () => plan.run(rgb),
      () => plan.invoke(),
      () => inputs[0].write(rgb),
      () => inputs[0].write(() => {}),
      () => inputs[0].writePixels({ data: new Uint8ClampedArray(16), width: 2, height: 2 }),
      () => outputs[0].read(),
    ];
    expect(uses.map((use) => thrownBy(use).code)).toEqual(uses.map(() => 'disposed'));
    for (const target of [lw, plan, lw, plan]) target[dispose]();
  });

  test('of an instance frees everything, ends its use and leaves results intact', async () => {
    const lw = await load();
    const [result] = compilePool(lw).run(x);
    lw[dispose]();
    expect(lw.bytesInUse).toBe(0);
    expect(thrownBy(() => largest(lw)).code).toBe('disposed');
    expect(thrownBy(() => compilePool(lw)).code).toBe('disposed');
    expect([...result.data]).toEqual([4]);
  });
});
