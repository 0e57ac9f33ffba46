// What the fuzzers of both readers share.
import { load } from 'lanewise';
import { inProject } from '../../js/scripts/paths.js';
import { outputIn } from '../support/processes.js';
import { pick, randomStream } from '../support/random.js';

const CODES = ['invalid-model', 'unsupported-model', 'out-of-memory'];
// Damage can rename a member, or spoil what depends on open sizes or steering values.
const BLAME_ON_THE_CALLER = /^(member must be|give shapes to|the model cannot take these inputs)/;
// Low, so that every model that is accepted can also be run.
export const LIMITS = { maxBytes: 2 ** 26, maxOperations: 2e8 };
// Packed weights and scratch space may be a few times what the tensors are.
const MOST_BYTES = 4 * LIMITS.maxBytes;
const EDGES = [
  -(2 ** 31),
  -2,
  -1,
  0,
  127,
  255,
  4097,
  65535,
  65536,
  2 ** 24,
  2 ** 29,
  2 ** 30,
  2 ** 31 - 1,
];

export const below = (random, end) => Math.floor(random() * end);

export const nearby = (random, number) =>
  pick(random, [number + 1, number - 1, number * 2, below(random, 9), pick(random, EDGES)]);

/** The code of the refusal, or 'ran'. Anything else that happens is thrown. */
function outcomeOf(lw, compile) {
  let model;
  try {
    model = compile();
    // A model with steering values may be refused only once it runs.
    model.invoke();
    if (lw.bytesInUse > MOST_BYTES) throw new Error(`the model holds ${lw.bytesInUse} bytes`);
    for (const port of model.outputs) port.read();
    return 'ran';
  } catch (error) {
    if (CODES.includes(error.code)) return error.code;
    if (BLAME_ON_THE_CALLER.test(error.message)) return 'invalid-model';
    throw error;
  } finally {
    model?.dispose();
  }
}

/**
 * Prints how often each outcome comes up, for the program's arguments. Round n uses seed + n, so it
 * can be repeated alone. `compileDamaged(lw, random)` gives a model or throws.
 */
export async function fuzz(compileDamaged) {
  const [seed, rounds] = process.argv.slice(2).map(Number);
  if (!Number.isInteger(seed) || !(rounds > 0)) throw new Error('Usage: node fuzz.js SEED ROUNDS');
  const lw = await load();
  const counts = Object.fromEntries(['ran', ...CODES].map((outcome) => [outcome, 0]));
  const idleBytes = lw.bytesInUse;
  for (let round = seed; round < seed + rounds; round++) {
    try {
      counts[outcomeOf(lw, () => compileDamaged(lw, randomStream(round)))]++;
      if (lw.bytesInUse !== idleBytes) throw new Error('memory has leaked');
    } catch (cause) {
      throw new Error(`seed ${round}: ${cause.message}`, { cause });
    }
  }
  console.log(JSON.stringify(counts));
}

/** In a process of its own, a fuzzer runs several times as fast as in Jest's sandbox. */
export function testFuzzer(script, rounds) {
  test('a damaged file either runs or is refused with a code, and leaks nothing', () => {
    const counts = JSON.parse(outputIn(inProject(), [process.execPath, script, '1', `${rounds}`]));
    expect(Object.values(counts).reduce((a, b) => a + b)).toBe(rounds);
    // Damage that always led to the same outcome would test little.
    expect(Math.min(...Object.values(counts))).toBeGreaterThan(rounds / 100);
  });
}
