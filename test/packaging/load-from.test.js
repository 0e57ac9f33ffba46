import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { load } from 'lanewise';
import { inProject } from '../../js/scripts/paths.js';
import { withServer } from '../support/browser.js';
import { expectBadArgument } from '../support/instance.js';

// Not the build that load would choose, so each test shows that the file was really used.
const path = inProject('dist/lanewise-scalar.wasm');
const bytes = new Uint8Array(readFileSync(path));

function copyAt(offset, Memory = ArrayBuffer) {
  const buffer = new Memory(offset + bytes.length + offset);
  new Uint8Array(buffer).set(bytes, offset);
  return buffer;
}

async function expectScalar(options) {
  const lw = await load(options);
  const x = { data: Float32Array.of(1, 4, 3, 2), shape: [1, 2, 2, 1] };
  expect([lw.build, ...lw.maxpool(x, { window: 2 }).data]).toEqual(['scalar', 4]);
  lw.dispose();
}

const failureOf = (options) => load(options).catch((error) => error);

test.each([
  ['a path', () => path],
  ['a file URL', () => pathToFileURL(path)],
  ['a file URL as text', () => pathToFileURL(path).href],
  ['a Buffer', () => readFileSync(path)],
  ['an ArrayBuffer', () => copyAt(0)],
  ['a DataView of part of a buffer', () => new DataView(copyAt(3), 3, bytes.length)],
  ['a SharedArrayBuffer', () => copyAt(0, SharedArrayBuffer)],
  ['a compiled module', () => new WebAssembly.Module(bytes)],
])('load takes %s', (_, source) => expectScalar({ wasm: source() }));

test('load takes an http URL, and says what a server answers in place of the file', () =>
  withServer(inProject(), {}, async ({ url }) => {
    await expectScalar({ wasm: `${url}dist/lanewise-scalar.wasm`, build: 'scalar' });
    for (const [file, answer] of [
      ['absent.wasm', '404'],
      ['js/web/blank.html', 'with a web page'],
    ]) {
      const { message } = await failureOf({ wasm: url + file });
      expect(message).toBe(`lanewise could not load ${url}${file}: the server answered ${answer}`);
    }
  }));

const ofAnotherVersion = () =>
  Buffer.from(readFileSync(path, 'latin1').replace(/lanewise \d/, 'lanewise x'), 'latin1');

test.each([
  ['a missing file', () => ({ wasm: 'absent.wasm' }), /absent\.wasm: ENOENT/],
  ['a cut-off file', () => ({ wasm: bytes.subarray(0, 999) }), /bytes given as wasm: .*section/],
  ["someone else's module", () => ({ wasm: bytes.subarray(0, 8) }), /is not version .*scalar/],
  ["another version's module", () => ({ wasm: ofAnotherVersion() }), /is not version \d/],
  ['another build than named', () => ({ wasm: path, build: 'simd-arm' }), /not .* simd-arm module/],
])('load explains %s', async (_, options, message) => {
  expect((await failureOf(options())).message).toMatch(message);
});

test.each([[null], [7], [{}], [[0, 97]], [Promise.resolve(bytes)]])(
  'load refuses %p as wasm',
  async (wasm) => expectBadArgument(await failureOf({ wasm }), 'wasm', 'URL', 'bytes'),
);
