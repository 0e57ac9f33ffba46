import { label } from './layer.ts';
import type { Measurement } from './measure.ts';
import { ratio, times } from './report.ts';

const [LABEL_WIDTH, DOUBLING, ROW, TOP] = [300, 105, 16, 44];
const TICKS = [0.5, 1, 2, 4, 8, 16];
const COLOURS = { dwconv: '#1f6fb2', maxpool: '#b8620a', conv: '#2a7f46', avgpool: '#7b4fa3' };

const escaped = (text: string): string =>
  text.replace(/[<>&]/g, (char) => `&#${char.charCodeAt(0)};`);
const place = (value: number): number =>
  Math.round(LABEL_WIDTH + DOUBLING * Math.log2(Math.max(value / TICKS[0], 1)));

/** An SVG with a bar for each layer's resident NHWC ratio, which starts where the peer is level. */
export function chart(results: Measurement[], machine: string): string {
  const rows = results.flatMap((result) => {
    const value = ratio(result, 'nhwc');
    return value ? [{ layer: result.layer, value }] : [];
  });
  const [width, height] = [
    place(Math.max(...TICKS, ...rows.map(({ value }) => value))) + 50,
    TOP + ROW * rows.length + 8,
  ];
  const grid = TICKS.map(
    (tick) =>
      `<path d="M${place(tick)} ${TOP - 4}V${height - 6}" stroke="${tick === 1 ? '#333' : '#ddd'}"/>` +
      `<text x="${place(tick)}" y="${TOP - 8}" text-anchor="middle">${tick}x</text>`,
  );
  const bars = rows.map(({ layer, value }, index) => {
    const [y, left, right] = [
      TOP + ROW * index,
      place(Math.min(value, 1)),
      place(Math.max(value, 1)),
    ];
    return (
      `<text x="${LABEL_WIDTH - 8}" y="${y + 10}" text-anchor="end">${escaped(`${layer.op} ${label(layer)}`)}</text>` +
      `<rect x="${left}" y="${y}" width="${right - left}" height="${ROW - 4}" fill="${COLOURS[layer.op]}"/>` +
      `<text x="${right + 4}" y="${y + 10}">${times(value)}</text>`
    );
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="sans-serif" font-size="11">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    `<text x="8" y="17" font-size="13">The fastest peer's time over lanewise's: ${escaped(machine)}</text>`,
    ...grid,
    ...bars,
    '</svg>\n',
  ].join('\n');
}
