import { buildSite } from '../../js/web/site.js';
import { describeInBrowser, withServer } from '../support/browser.js';
import { BUILDS, useEveryBuild } from '../support/builds.js';
import { HALF_CHECKS } from './half-checks.js';
import { expectBadArgument, refusalOf } from '../support/instance.js';

const instances = useEveryBuild();

describe('in a Uint16Array, on every build:', () => {
  test.each(Object.keys(HALF_CHECKS))('%s', (name) =>
    HALF_CHECKS[name](instances, Uint16Array, 150),
  );
});

// Node 20 has no Float16Array.
describeInBrowser('chromium', 'in a Float16Array, on every build:', (withPage) => {
  test('the same checks pass, and their rounding is that of Math.f16round', async () => {
    const site = await buildSite('halves', 'test/operators/half-checks.js');
    const report = await withServer(site, {}, ({ url }) =>
      withPage(async (page) => {
        await page.goto(url);
        return page.evaluate(async () => (await import('/page.js')).checkFloat16Array(30));
      }),
    );
    expect(report.builds.toSorted()).toEqual(BUILDS.toSorted());
    expect(report.misrounded).toEqual([]);
  });
});

describe('a mistaken element type is refused:', () => {
  const shape = [1, 2, 2, 1];
  const bits = { data: new Uint16Array(4), shape };
  const floats = { data: new Float32Array(4), shape };
  const withPort = (dtype, use) => (lw) => {
    const plan = lw.compile((g) => g.maxpool(g.input(shape, { dtype }), { window: 1 }));
    try {
      use(plan.inputs[0]);
    } finally {
      plan.dispose();
    }
  };

  test.each([
    ['bits as input without a dtype', (lw) => lw.maxpool(bits, { window: 1 }), /dtype: 'float16'/],
    ['bits as filter without a dtype', (lw) => lw.conv(floats, bits), /filter.*dtype: 'float16'/],
    ['floats for a port of halves', withPort('float16', (port) => port.write(floats)), /float16/],
    ['bits for a port of floats', withPort('float32', (port) => port.write(bits.data)), /float32/],
    ['halves read into floats', withPort('float16', (port) => port.read(floats.data)), /float16/],
  ])('%s', (_, call, message) => {
    const [lw] = instances;
    expectBadArgument(
      refusalOf(lw, () => call(lw)),
      message,
    );
  });
});
