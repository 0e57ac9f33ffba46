// Each program has a process of its own, so that its memory is the only memory there.
import { inProject } from '../../../js/scripts/paths.js';
import { outputIn } from '../../support/processes.js';

const PLAN_MIB = 125;

function resultOf(body) {
  const program = `import { setTimeout } from 'node:timers/promises';
    import { load } from 'lanewise';
    /** Gives an instance, a plan that has touched all its memory, and a port. */
    async function use(threads) {
      const lw = await load({ threads });
      if (lw.threads !== threads) throw new Error(lw.whyFewerThreads);
      const plan = lw.compile((g) => g.maxpool(g.input([1, 1024, 1024, 25]), { window: 2 }));
      plan.inputs[0].write((view) => view.fill(1));
      plan.invoke();
      return { lw, plan, port: plan.outputs[0] };
    }
    const before = process.memoryUsage.rss();
    const plansResident = () => (process.memoryUsage.rss() - before) / 2 ** 20 / ${PLAN_MIB};
    globalThis.kept = [];
    ${body}`;
  const flags = ['--expose-gc', '--input-type=module'];
  return Number(outputIn(inProject(), [process.execPath, ...flags, '-e', program]));
}

test.each([1, 2])(
  'a disposed instance of %i threads keeps no memory, though it, a plan and a port are referenced',
  (threads) => {
    const body = `kept.push(await use(${threads}), await use(${threads}));
      if (plansResident() < 2) throw new Error('the plans are not resident');
      for (const { lw } of kept) lw.dispose();
      for (let turn = 0; turn < 200 && plansResident() >= 0.5; turn++) await setTimeout(20, gc());
      console.log(plansResident());`;
    expect(resultOf(body)).toBeLessThan(0.5);
  },
);

test.each([
  ['disposed of', 'kept.push(used); used.lw.dispose()'],
  ['dropped', ''],
])('instances with threads that are %s do not pile up, with no collection forced', (_, letGo) => {
  const body = `let most = 0;
    for (let round = 0; round < 24; round++) {
      const used = await use(2);
      most = Math.max(most, plansResident());
      ${letGo};
    }
    console.log(most);`;
  // Workers end and memory is swept on other threads, so a few rounds overlap.
  expect(resultOf(body)).toBeLessThan(10);
});
