// npm run fuzz -- [--bits=32] [libFuzzer's options] [inputs to repeat]
import { mkdirSync } from 'node:fs';
import { statusOf } from '../../js/scripts/commands.js';
import { inProject } from '../../js/scripts/paths.js';
import { buildFuzzer, FUZZER_OPTIONS } from './build.js';

const given = process.argv.slice(2);
const args = given.filter((arg) => !/^--bits=(32|64)$/.test(arg));
const program = await buildFuzzer(given.includes('--bits=32') ? 32 : 64);
const corpus = inProject('build/fuzz-corpus');
mkdirSync(corpus, { recursive: true });

const repeats = args.some((arg) => !arg.startsWith('-'));
const command = [program, ...FUZZER_OPTIONS, '-max_total_time=600', ...args];
// A repeated input prints the calls that it stands for.
const status = await (repeats
  ? statusOf(command, { env: { ...process.env, LANEWISE_FUZZ_TRACE: '1' } })
  : statusOf([...command, corpus]));
process.exitCode = status === 0 ? 0 : 1;
