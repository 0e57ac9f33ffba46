/* global document, DataTransfer, DragEvent */
import { mkdirSync } from 'node:fs';
import sharp from 'sharp';
import { inProject } from '../../js/scripts/paths.js';
import { describeInBrowser } from '../support/browser.js';
import { BACKGROUND, PERSON } from './portrait.js';
import { outputIn, startServing } from '../support/processes.js';

const DEMO = [process.execPath, 'js/scripts/main.js', 'demo'];
const MOCK_WEBCAM = ['--use-fake-device-for-media-stream', '--use-fake-ui-for-media-stream'];

const textOf = (page, id) => page.$eval(`#${id}`, (element) => element.textContent);

/** Waits for an element's text to match, but no longer once the page reports a problem. */
async function expectText(page, id, pattern) {
  const settled = (id, source) =>
    document.getElementById('problem').textContent ||
    new RegExp(source).test(document.getElementById(id).textContent);
  await page.waitForFunction(settled, { polling: 100, timeout: 0 }, id, pattern.source);
  if (id !== 'problem') expect(await textOf(page, 'problem')).toBe('');
  expect(await textOf(page, id)).toMatch(pattern);
}

/** The red value of each pixel in one row of the edges. */
const edgesAt = (page, row) =>
  page.$eval(
    '#output',
    (canvas, y) =>
      [...canvas.getContext('2d').getImageData(0, y, canvas.width, 1).data].filter(
        (_, i) => i % 4 === 0,
      ),
    row,
  );

/** How much neighbouring pixels differ in a small square at each place. */
const detailAt = (page, id, places) =>
  page.$eval(
    `#${id}`,
    (canvas, places) =>
      places.map(([x, y]) => {
        const square = [x * canvas.width - 8, y * canvas.height - 8, 16, 16];
        const { data } = canvas.getContext('2d').getImageData(...square);
        const step = (i) => (i % 64 < 8 ? 0 : Math.abs(data[i] - 2 * data[i - 4] + data[i - 8]));
        return data.reduce((sum, _, i) => sum + step(i), 0);
      }),
    places,
  );

const drop = (page, name, bytes) =>
  page.evaluate(
    (name, bytes) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
    },
    name,
    [...bytes],
  );

function demoTests(withPage) {
  let demo;
  beforeAll(async () => void (demo = await startServing(inProject(), [...DEMO, '--port', '0'])));
  afterAll(() => demo?.stop());

  const onDemo = (use) => () =>
    withPage(async (page) => {
      await page.setViewport({ width: 1000, height: 800 });
      await page.goto(demo.url);
      await expectText(page, 'frame-time', /^[\d.]+ ms$/);
      await use(page);
    });

  test(
    'runs the sample in an isolated page, without fetching a peer',
    onDemo(async (page) => {
      expect(await textOf(page, 'build')).toMatch(/^(simd|relaxed)-(x86|arm)$/);
      const edges = await edgesAt(page, 100);
      expect(Math.max(...edges) - Math.min(...edges)).toBeGreaterThan(100);
      expect(await page.evaluate('crossOriginIsolated')).toBe(true);
      const urls = await page.evaluate(
        "performance.getEntriesByType('resource').map((e) => e.name)",
      );
      expect(urls.join()).not.toMatch(/tfjs|litert|\/ort/);
    }),
  );

  test(
    'blurs the background of the sample and leaves the person sharp',
    onDemo(async (page) => {
      async function shareOfDetailKept(places) {
        const total = async (id) => (await detailAt(page, id, places)).reduce((a, b) => a + b);
        return (await total('blurred')) / (await total('input'));
      }
      expect(await shareOfDetailKept(PERSON)).toBeGreaterThan(0.9);
      expect(await shareOfDetailKept(BACKGROUND)).toBeLessThan(0.3);
    }),
  );

  test(
    'finds the one edge in a dropped image, and explains a file that is none',
    onDemo(async (page) => {
      const black = sharp({ create: { width: 16, height: 32, channels: 3, background: 'black' } });
      const step = await black.extend({ right: 48, background: 'white' }).png().toBuffer();
      await drop(page, 'step.png', step);
      await expectText(page, 'size', /^64x32$/);
      const edges = await edgesAt(page, 8);
      expect(edges[7]).toBeGreaterThan(200);
      expect(Math.max(edges[3], edges[24])).toBeLessThan(30);
      await drop(page, 'notes.txt', Buffer.from('no picture'));
      await expectText(page, 'problem', /notes\.txt is not an image/);
    }),
  );

  test(
    'follows the webcam',
    onDemo(async (page) => {
      await page.click('#webcam');
      await expectText(page, 'size', /^640x480$/);
      const first = await page.$eval('#blurred', (canvas) => canvas.toDataURL());
      const changed = (before) => document.getElementById('blurred').toDataURL() !== before;
      await page.waitForFunction(changed, { polling: 100 }, first);
    }),
  );

  test(
    'races the peers in a worker and draws a chart',
    onDemo(async (page) => {
      const workers = [];
      page.on('workercreated', (worker) => workers.push(worker.url()));
      await page.select('#operator', 'maxpool');
      await page.click('#race');
      await expectText(page, 'verdict', /layers: geometric mean [\d.]+x, worst layer [\d.]+x$/);
      const rows = await page.$$eval('#rows tr', (all) => all.map((row) => row.innerText));
      expect(await page.$eval('#progress', ({ value, max }) => [value, max])).toEqual([
        rows.length,
        rows.length,
      ]);
      for (const row of rows) expect(row).toMatch(/^maxpool .*\dx\s+\d+ µs, (tfjs|litert|ort) \d/);
      expect(workers).toEqual([`${demo.url}race-worker.js`]);
      mkdirSync(inProject('out'), { recursive: true });
      await page.screenshot({ path: inProject('out/demo.png'), fullPage: true });
    }),
  );

  test('says so when its port is taken', () => {
    const again = [...DEMO, '--port', new URL(demo.url).port];
    expect(() => outputIn(inProject(), again)).toThrow(/address already in use.*\nUsage: /);
  });
}

describeInBrowser('chromium', 'the demo', demoTests, MOCK_WEBCAM);
