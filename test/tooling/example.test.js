import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sharp from 'sharp';
import { inProject } from '../../js/scripts/paths.js';
import { BACKGROUND, PERSON } from './portrait.js';

const folder = mkdtempSync(join(tmpdir(), 'lanewise photos '));
afterAll(() => rmSync(folder, { recursive: true }));

const npmStart = (...args) =>
  spawnSync('npm', ['start', '--silent', '--prefix', inProject(), ...args], {
    cwd: folder,
    encoding: 'utf8',
  });

function picturePathIn({ status, stdout, stderr }) {
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return stdout.match(/^picture +(.*), \d+x\d+$/m)[1];
}

const cutOutBeside = (picturePath) => picturePath.replace(/edges\.png$/, 'person.png');

/** The picture made from a photo, which is named relative to where the command is typed. */
async function edgesOf(name, photo) {
  await photo.toFile(join(folder, name));
  const path = picturePathIn(npmStart(name));
  const { data, info } = await sharp(path).greyscale().raw().toBuffer({ resolveWithObject: true });
  for (const each of [path, cutOutBeside(path)]) rmSync(each);
  return { width: info.width, height: info.height, at: (x, y) => data[y * info.width + x] };
}

/** 64x32, with `left` up to column 16 and `right` after it. */
function step(left = [0, 0, 0], right = [255, 255, 255]) {
  const pixels = Array.from({ length: 64 * 32 }, (_, i) => (i % 64 < 16 ? left : right));
  return sharp(Buffer.from(pixels.flat()), {
    raw: { width: 64, height: 32, channels: left.length },
  });
}

test('with no argument it runs the sample and reports the build and the times', async () => {
  const result = npmStart();
  const [picture] = (await sharp(picturePathIn(result)).stats()).channels;
  expect(picture).toMatchObject({ min: 0, max: 255 });
  expect(result.stdout).toMatch(/^build +(simd|relaxed)-(x86|arm)$/m);
  expect(result.stdout).toMatch(/^later runs +[\d.]+ ms/m);
});

test('it cuts the person out of the sample', async () => {
  const cutOut = sharp(cutOutBeside(picturePathIn(npmStart())));
  const { data, info } = await cutOut.raw().toBuffer({ resolveWithObject: true });
  const { width, height } = await sharp(inProject('js/examples/portrait.jpg')).metadata();
  expect(info).toMatchObject({ width, height, channels: 4 });
  const opacityAt = ([x, y]) =>
    data[4 * (Math.floor(y * height) * width + Math.floor(x * width)) + 3];
  for (const place of PERSON) expect(opacityAt(place)).toBeGreaterThan(240);
  for (const place of BACKGROUND) expect(opacityAt(place)).toBeLessThan(15);
});

test.each([
  ['test colour.jpg', () => step()],
  ['test grey.png', () => step().toColourspace('b-w')],
  ['test 16-bit.png', () => step().toColourspace('rgb16')],
  ['test 16-bit grey.png', () => step().toColourspace('grey16')],
  ['test cmyk.jpg', () => step().toColourspace('cmyk')],
  ['test palette.png', () => step().png({ palette: true })],
  ['test alpha.png', () => step([0, 0, 0, 255], [0, 0, 0, 0])],
  ['test grey alpha.png', () => step([0, 255], [0, 0]).toColourspace('b-w')],
  ['test on its side.jpg', () => step().rotate(270).withMetadata({ orientation: 6 })],
])('finds the one edge in %s', async (name, photo) => {
  const { width, height, at } = await edgesOf(name, photo());
  expect([width, height]).toEqual([32, 16]);
  expect(at(7, 8)).toBeGreaterThan(200);
  expect(Math.max(at(3, 8), at(24, 8))).toBeLessThan(30);
});

test.each([
  [1, 1, [1, 1]],
  [5, 3, [3, 2]],
  [8192, 6144, [2048, 1536]],
])('takes a photo of %ix%i', async (width, height, expected) => {
  const photo = sharp({ create: { width, height, channels: 3, background: 'teal' } });
  const picture = await edgesOf(`test ${width}.jpg`, photo);
  expect([picture.width, picture.height]).toEqual(expected);
});

test.each([
  [['absent.jpg'], /^Cannot read .*absent\.jpg.*missing.*\n$/],
  [['notes.png'], /^Cannot read .*notes\.png.*unsupported image format\n$/],
  [['two', 'words.jpg'], /^Usage: .*\n$/],
])('refuses %j in one line', (args, message) => {
  writeFileSync(join(folder, 'notes.png'), 'not a picture');
  expect(npmStart(...args)).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});
