// `npm start [photo]`: finds the edges in a photo and writes them to out/.
import { mkdir } from 'node:fs/promises';
import { dirname, parse, resolve } from 'node:path';
import { load } from 'lanewise';
import sharp from 'sharp';
import { inProject } from '../scripts/paths.js';
import { CHANNELS, compileEdgeFinder } from './pipeline.ts';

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
const plan = await timed('compile', () => compileEdgeFinder(lw, photo.width, photo.height));
await timed('pixels in', () => plan.inputs[0].writePixels(photo));
await timed('first run', () => plan.invoke());

const times = Array.from({ length: TIMED_RUNS }, () => {
  const start = performance.now();
  plan.invoke();
  return performance.now() - start;
}).sort((a, b) => a - b);
report('later runs', `${milliseconds(times[TIMED_RUNS >> 1])} (median of ${TIMED_RUNS})`);

const [, height, width] = plan.outputs[0].shape;
const pixels = new Uint8ClampedArray(plan.outputs[0].read().map((value) => value * 255));
const picturePath = inProject('out', `${parse(photoPath).name}-edges.png`);
await mkdir(dirname(picturePath), { recursive: true });
await sharp(pixels, { raw: { width, height, channels: CHANNELS } }).toFile(picturePath);

console.log();
report('build', lw.build);
report('pipeline', '5x5 blur, 3x3 edges, 2x2 max pooling');
report('photo', `${photoPath}, run at ${photo.width}x${photo.height}`);
report('picture', `${picturePath}, ${width}x${height}`);
lw.dispose();
