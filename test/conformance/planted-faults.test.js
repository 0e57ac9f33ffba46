// Shows that the conformance checks can fail. Three faults go into a copy of the C source, each
// behind a switch in the module's data, so that one compilation serves them all and the control.
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { load } from 'lanewise';
import { inProject } from '../../js/scripts/paths.js';
import { buildWasm } from '../../js/scripts/wasm.js';
import { checkSweep } from './check.js';
import { operators } from './cases/operators/index.js';

const SWITCH = 'planted fault: ';
const NO_FAULT = '-';

/** Each replaces `right` by `wrong` in a file, and has to be caught by a sweep of each operator. */
const FAULTS = [
  {
    name: 'a wrong tap',
    file: 'kernels/axis.h',
    right: 'axis->dilation, axis->kernel, axis->in)',
    wrong: 'axis->dilation, axis->kernel - (IS_ON && axis->kernel > 2), axis->in)',
    sweep: 'every channel count',
    ops: ['dwconv', 'conv', 'maxpool', 'avgpool'],
  },
  {
    name: 'a wrong pad',
    file: 'graph/geometry.c',
    right: 'window->before[index] = (int32_t)before;',
    wrong: 'window->before[index] = (int32_t)before - (IS_ON && before > 0);',
    sweep: 'every channel count',
    ops: ['dwconv', 'conv', 'maxpool', 'avgpool'],
  },
  {
    name: 'a dropped NaN',
    file: 'simd/wasm.h',
    right: 'wasm_f32x4_ne((v128_t)b, (v128_t)b)',
    wrong: '(IS_ON ? wasm_i32x4_splat(0) : wasm_f32x4_ne((v128_t)b, (v128_t)b))',
    sweep: 'NaN and infinity reach only their own windows',
    ops: ['maxpool'],
  },
];

function plant(folder, { file, right, wrong }, index) {
  const path = join(folder, 'src', file);
  const parts = fs.readFileSync(path, 'utf8').split(right);
  if (parts.length !== 2) throw new Error(`src/${file} must hold \`${right}\` exactly once`);
  const isOn = `(lw_fault[${SWITCH.length}] == '${index}')`;
  const declaration = 'extern volatile char lw_fault[];\n';
  fs.writeFileSync(path, declaration + parts.join(wrong.replace('IS_ON', isOn)));
}

const folder = fs.mkdtempSync(join(tmpdir(), 'lanewise-faults-'));
afterAll(() => fs.rmSync(folder, { recursive: true }));

let module;
beforeAll(async () => {
  for (const name of ['src', 'CMakeLists.txt']) {
    fs.cpSync(inProject(name), join(folder, name), { recursive: true });
  }
  FAULTS.forEach((fault, index) => plant(folder, fault, index));
  const definition = `volatile char lw_fault[] = "${SWITCH}${NO_FAULT}";\n`;
  fs.writeFileSync(join(folder, 'src/wasm/fault.c'), definition);
  // Without forced unrolling, the kernels compile several times faster.
  const noUnrolling = 'target_compile_definitions(lanewise-simd-x86 PRIVATE LW_SANITIZED)\n';
  fs.appendFileSync(join(folder, 'CMakeLists.txt'), noUnrolling);
  module = fs.readFileSync(await buildWasm('simd-x86', folder, join(folder, 'out')));
});

async function withFault(setting, use) {
  const wasm = Buffer.from(module);
  expect(wasm.includes(SWITCH)).toBe(true);
  wasm.write(String(setting), wasm.indexOf(SWITCH) + SWITCH.length);
  const lw = await load({ wasm });
  use((op, sweep) => checkSweep([lw], operators.find((each) => each.op === op).sweeps[sweep]));
  lw.dispose();
}

describe.each(FAULTS)('$name', (fault) => {
  const { ops, sweep } = fault;

  test.each(ops)('fails a sweep of %s', (op) =>
    withFault(FAULTS.indexOf(fault), (check) => {
      expect(() => check(op, sweep)).toThrow(/element \[.*\] is .*, expected/);
    }),
  );

  test('passes them when it is switched off', () =>
    withFault(NO_FAULT, (check) => ops.forEach((op) => check(op, sweep))));
});
