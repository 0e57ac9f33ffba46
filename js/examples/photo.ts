// `npm start [photo]`: finds the edges in a photo, cuts out the person and writes both to out/.
import { mkdir, readFile } from 'node:fs/promises';
import { parse, resolve } from 'node:path';
import { load, type Plan } from 'lanewise';
import { compileTflite } from 'lanewise/tflite';
import sharp from 'sharp';
import { inProject } from '../scripts/paths.js';
import { CHANNELS, compileEdgeFinder } from './pipeline.ts';
import { SEGMENTATION_MODEL } from './segmentation-model.ts';

const SAMPLE = inProject('js/examples/portrait.jpg');
// As floats, the largest photos would not fit in WebAssembly's memory.
const LONGEST_SIDE = 4096;
const TIMED_RUNS = 15;

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

const report = (label: string, value: string): void => console.log(label.padEnd(12) + value);

const milliseconds = (time: number): string => `${time.toFixed(2)} ms`;

async function timed<T>(label: string, action: () => T | Promise<T>): Promise<T> {
  const start = performance.now();
  const result = await action();
  report(label, milliseconds(performance.now() - start));
  return result;
}

async function timeRuns(plan: Plan): Promise<void> {
  await timed('first run', () => plan.invoke());
  const times = Array.from({ length: TIMED_RUNS }, () => {
    const start = performance.now();
    plan.invoke();
    return performance.now() - start;
  }).sort((a, b) => a - b);
  report('later runs', `${milliseconds(times[TIMED_RUNS >> 1])} (median of ${TIMED_RUNS})`);
}

/** A plan's output, with its values from 0 to 1 as bytes. */
function pictureOf(plan: Plan, channels: 1 | 3) {
  const [, height, width] = plan.outputs[0].shape;
  const pixels = new Uint8ClampedArray(plan.outputs[0].read().map((value) => value * 255));
  return sharp(pixels, { raw: { width, height, channels } });
}

/** Any photo as upright 8-bit RGBA, with white behind whatever is transparent. */
async function decode(path: string) {
  const { data, info } = await sharp(path, { autoOrient: true, failOn: 'error' })
    .resize(LONGEST_SIDE, LONGEST_SIDE, { fit: 'inside', withoutEnlargement: true })
    .flatten({ background: 'white' })
    .toColourspace('srgb')
    .ensureAlpha()
    .raw()
    .toBuffer({ resolveWithObject: true });
  return { data: new Uint8ClampedArray(data), width: info.width, height: info.height };
}

const [given = SAMPLE, ...extra] = process.argv.slice(2);
if (extra.length > 0) fail('Usage: npm start [photo]. Put quotes around a path that has spaces.');
const photoPath = resolve(given);

const photo = await timed('decode', () => decode(photoPath)).catch((error: unknown) =>
  fail(`Cannot read ${photoPath} as a photo. ${(error as Error).message.split('\n')[0]}`),
);
const lw = await timed('load', () => load());
report('build', lw.build);
report('photo', `${photoPath}, run at ${photo.width}x${photo.height}`);

async function save(
  label: string,
  suffix: string,
  picture: ReturnType<typeof sharp>,
): Promise<void> {
  const path = inProject('out', `${parse(photoPath).name}-${suffix}.png`);
  await mkdir(inProject('out'), { recursive: true });
  const { width, height } = await picture.toFile(path);
  report(label, `${path}, ${width}x${height}`);
}

console.log('\nEdges: 5x5 blur, 3x3 Laplacian, 2x2 max pooling');
const plan = await timed('compile', () => compileEdgeFinder(lw, photo.width, photo.height));
await timed('pixels in', () => plan.inputs[0].writePixels(photo));
await timeRuns(plan);
await save('picture', 'edges', pictureOf(plan, CHANNELS));
plan.dispose();

console.log("\nPerson: MediaPipe's selfie segmentation model");
const file = await readFile(inProject(SEGMENTATION_MODEL));
const model = await timed('compile', () => compileTflite(lw, file));
const [, modelHeight, modelWidth] = model.inputs[0].shape;
const raw = { width: photo.width, height: photo.height, channels: 4 } as const;
const small = sharp(photo.data, { raw }).resize(modelWidth, modelHeight, { fit: 'fill' });
model.inputs[0].writePixels(await small.toBuffer());
await timeRuns(model);
const mask = pictureOf(model, 1).resize(photo.width, photo.height, { fit: 'fill' });
const opacities = await mask.greyscale().toBuffer();
opacities.forEach((opacity, pixel) => (photo.data[4 * pixel + 3] = opacity));
await save('cut-out', 'person', sharp(photo.data, { raw }));
lw.dispose();
