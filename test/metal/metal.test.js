import { readFileSync } from 'node:fs';
import { outputOf } from '../../js/scripts/commands.js';
import { findConda } from '../../js/scripts/installers.js';
import { inProject } from '../../js/scripts/paths.js';
import {
  APPLE_IMPORTS,
  buildEmulator,
  buildForMacos,
  buildOnMac,
  SANITIZERS,
  withFault,
} from './build.js';
import { constantsIn, isPublished, messagesIn } from './declarations.js';
import { describeNeeding } from '../support/skip.js';

const SLOW = 900_000;
const hasCmake = !!outputOf(['cmake', '--version']);

const MISSPELT = { file: 'metal/api.c', from: 'length:atIndex:', to: 'length:AtIndex:' };

/** For each sanitizer, the faults that its build must catch, and what it must then say. */
const FAULTS = {
  ASan: {
    'wrong coefficient': {
      file: 'kernels/winograd_coefficients.h',
      from: '1.40625F,     -2.25F,    -0.625F',
      to: '1.40625F,     -2.25F,    -0.5F',
      report: /kernel 5x5.* output \d+ is .*, not from/,
    },
    'swapped buffer index': {
      file: 'metal/shaders/multiply.metal',
      from: /buffer\(1\)([^]*)buffer\(2\)/,
      to: 'buffer(2)$1buffer(1)',
      report: /AddressSanitizer: heap-buffer-overflow[^]*multiply\.metal/,
    },
    'misspelt selector': { ...MISSPELT, report: /unrecognized selector setBytes:length:AtIndex:/ },
  },
  // The barrier that ends a step, without which one thread may stage over what another reads.
  TSan: {
    'missing barrier': {
      file: 'metal/shaders/multiply.metal',
      from: /threadgroup_barrier.*all is used/,
      to: '',
      report: /ThreadSanitizer: data race[^]*multiply\.metal/,
    },
  },
};

describe("Apple's published declarations", () => {
  const host = readFileSync(inProject('src/metal/api.c'), 'utf8');
  const mock = readFileSync(inProject('test/metal/emulator/mock.c'), 'utf8');
  const mismatches = (list) => list.filter(({ used, declared }) => used !== declared);

  test('have every selector, with the arguments and result that the host gives it', () => {
    const messages = messagesIn(host, mock);
    expect(messages).toHaveLength(host.match(/(?<!define )\b(ASK|SEND)\(/g).length);
    expect(mismatches(messages)).toEqual([]);
  });

  test('have every enum value of the host and of the mock', () => {
    const constants = constantsIn(host + mock);
    expect(constants).toHaveLength(9);
    expect(mismatches(constants)).toEqual([]);
  });

  test('have every function that the library imports', () => {
    const functions = Object.values(APPLE_IMPORTS).flat();
    expect(functions.filter((name) => !isPublished(name) && !isPublished(`_${name}`))).toEqual([]);
  });

  test.each([
    ['misspelt selector', MISSPELT.from, MISSPELT.to],
    ['wrong argument type', '(bool), false', '(NSUInteger), false'],
    ['wrong enum value', 'Private = 32', 'Private = 16'],
  ])('show up a planted %s, even one that the mock shares', (_, from, to) => {
    const faulty = withFault({ file: 'metal/api.c', from, to });
    const all = [...messagesIn(faulty, mock.replace(from, to)), ...constantsIn(faulty)];
    expect(mismatches(all)).toHaveLength(1);
  });
});

/** What runs alike on a GPU and on the emulator. */
function testOnDevice(run) {
  test(
    'every conformance case agrees with the reference',
    async () => expect(await run('cases', '1')).toMatch(/^\d{5} cases passed$/m),
    SLOW,
  );
  test('every half is widened, rounded and ordered exactly', async () =>
    expect(await run('halves')).toMatch('halves passed'));
  test('whole plans agree with the CPU, and other operators are refused by name', async () =>
    expect(await run('plans')).toMatch('plans passed'));
}

if (process.platform === 'darwin') {
  describeNeeding('CMake', hasCmake, "this Mac's GPU", () => {
    let run;
    beforeAll(async () => (run = await buildOnMac()), SLOW);
    testOnDevice((...args) => run(...args));
  });
} else {
  const needs = ['CMake and micromamba, mamba or conda', hasCmake && !!findConda()];

  for (const [name, faults] of Object.entries(FAULTS)) {
    describeNeeding(...needs, `the emulator under ${name}`, () => {
      let link, run;
      beforeAll(async () => {
        link = await buildEmulator(name, SANITIZERS[name]);
        run = await link();
      }, SLOW);

      testOnDevice((...args) => run(...args));

      test("each failure gives Metal's message and leaks nothing; a run is one command buffer", async () =>
        expect(await run('failures')).toMatch('failures passed'));

      test.each(Object.entries(faults))('a planted %s fails the cases', async (_, fault) => {
        const runFaulty = await link(fault);
        await expect(runFaulty('cases', '40')).rejects.toThrow(fault.report);
      });
    });
  }

  describeNeeding(...needs, 'the build for arm64 macOS', () => {
    test(
      "links the library and the GPU's tests against Apple's libraries",
      async () => {
        const [MACH_O_64, ARM64] = [0xfeedfacf, 0x0100000c];
        for (const file of await buildForMacos()) {
          expect([file.readUInt32LE(0), file.readUInt32LE(4)]).toEqual([MACH_O_64, ARM64]);
          const wanted = [...Object.entries(APPLE_IMPORTS).flat(2), 'kernel void lw_multiply'];
          expect(wanted.filter((text) => !file.includes(text))).toEqual([]);
        }
      },
      SLOW,
    );
  });
}
