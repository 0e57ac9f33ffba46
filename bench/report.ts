import { hasFilter, label, type Layer, type Op } from './layer.ts';
import type { Measurement } from './measure.ts';
import { applies, MODES, peerMode, type ModeName, type PeerMode } from './modes.ts';
import { groups, SLOWDOWN_LIMITS, type Target } from './targets.ts';

interface Column {
  title: string;
  width: number;
  cell(result: Measurement): string | undefined;
}

/** Prints row by row, so that a long run shows its results as they come. */
export interface Table {
  header: string;
  row: (result: Measurement) => string;
}

const microseconds = (time: number): string => time.toFixed(time < 100 ? 1 : 0);
export const times = (ratio: number): string => `${ratio.toFixed(2)}x`;

export const tableRow = (name: string, nameWidth: number, cells: string[], width = 10): string =>
  name.padEnd(nameWidth) + cells.map((cell) => cell.padStart(width)).join('');

export function fastest(peers: Record<string, number>): [name: string, time: number] {
  return Object.entries(peers).reduce((best, peer) => (peer[1] < best[1] ? peer : best));
}

function describeFastest(peers: Record<string, number> | undefined): string | undefined {
  if (!peers) return undefined;
  const [name, time] = fastest(peers);
  return `${name} ${microseconds(time).padStart(5)}`;
}

/** The fastest peer's time over ours. */
export function ratio({ layer, ours, peers }: Measurement, mode: ModeName): number | undefined {
  const [time, rivals] = [ours[mode], peers[peerMode(MODES[mode], layer)]];
  return time && rivals && fastest(rivals)[1] / time;
}

const peerColumn = (mode: PeerMode): Column => ({
  title: `peer ${mode}`,
  width: 14,
  cell: ({ peers }) => describeFastest(peers[mode]),
});

const modeColumn = (mode: ModeName): Column => ({
  title: mode,
  width: 13,
  cell(result) {
    const [time, gain] = [result.ours[mode], ratio(result, mode)];
    return time && gain ? `${microseconds(time)} ${times(gain).padStart(6)}` : undefined;
  },
});

const rateColumn = (title: string, mode: ModeName): Column => ({
  title,
  width: 7,
  cell: ({ operations, ours: { [mode]: time } }) =>
    time ? (operations / time / 1000).toFixed(1) : undefined,
});

const COPY_COLUMN: Column = { title: 'copy', width: 6, cell: ({ copy }) => microseconds(copy) };

const SET_UP_COLUMNS: Column[] = [
  { title: 'plan', width: 6, cell: ({ plan }) => (plan ? microseconds(plan) : undefined) },
  {
    title: 'peer set-up',
    width: 13,
    cell: ({ peers: { first = {}, call = {} } }) =>
      describeFastest(
        Object.fromEntries(
          Object.entries(first).map(([name, time]) => [
            name,
            Math.max(0, time - (call[name] ?? 0)),
          ]),
        ),
      ),
  },
];

/** The table for layers of one operator. Each peer column stands before the modes that race it. */
export function table(layers: Layer[], chosen: ModeName[]): Table {
  const [sample] = layers;
  const modes = chosen.filter((mode) => layers.some((layer) => applies(MODES[mode], layer)));
  const against = (mode: ModeName): PeerMode => peerMode(MODES[mode], sample);
  const peerModes = new Set(modes.map(against));
  const columns = [
    ...[...peerModes].flatMap((peer) => [
      peerColumn(peer),
      ...modes.filter((mode) => against(mode) === peer).map(modeColumn),
    ]),
    ...modes.slice(0, 1).map((mode) => rateColumn(hasFilter(sample) ? 'GMAC/s' : 'Gcell/s', mode)),
    COPY_COLUMN,
    ...(peerModes.has('first') ? SET_UP_COLUMNS : []),
  ];
  const nameWidth = Math.max(...layers.map((layer) => label(layer).length));
  const line = (name: string, text: (column: Column) => string): string =>
    [name.padEnd(nameWidth), ...columns.map((each) => text(each).padStart(each.width))].join(' ');
  return {
    header: line(sample.op, ({ title }) => title),
    row: (result) => line(label(result.layer), (column) => column.cell(result) ?? '-'),
  };
}

export interface Score {
  layer: Layer;
  value: number;
}

export function scores<Result extends { layer: Layer }>(
  results: Result[],
  score: (result: Result) => number | undefined,
): Score[] {
  return results
    .flatMap((result) => {
      const value = score(result);
      return value ? [{ layer: result.layer, value }] : [];
    })
    .sort((a, b) => a.value - b.value);
}

export const geometricMean = (list: { value: number }[]): number =>
  Math.exp(list.reduce((sum, { value }) => sum + Math.log(value), 0) / list.length);

export const verdict = (goal: number, met: boolean): string =>
  `(${goal}x ${met ? 'met' : 'MISSED'})`;

/** The list starts with its worst. */
function meanAndWorst(list: { value: number }[], target?: Target): string {
  const figure = (value: number, goal?: number): string =>
    `${times(value).padStart(6)} ${(goal ? verdict(goal, value >= goal) : '').padEnd(14)}`;
  return `mean ${figure(geometricMean(list), target?.mean)} worst ${figure(list[0].value, target?.worst)}`;
}

export function summaryLine(name: string, list: Score[], target?: Target): string[] {
  const worst = list.at(0);
  return worst ? [`  ${name.padEnd(9)} ${meanAndWorst(list, target)} ${label(worst.layer)}`] : [];
}

/** Prints the geometric mean and the least of the results' ratios, if there are any. */
export function printRatios<Result extends { name: string }>(
  title: string,
  results: Result[],
  ratioOf: (result: Result) => number,
  target?: Target,
): void {
  const list = results.map((result) => ({ name: result.name, value: ratioOf(result) }));
  const worst = list.sort((a, b) => a.value - b.value).at(0);
  if (!worst) return;
  const heading = `${title} (${list.length})`.padEnd(34);
  console.log(`  ${heading} ${meanAndWorst(list, target)} ${worst.name}`);
}

function slowdownLines(op: Op, results: Measurement[]): string[] {
  const limits = SLOWDOWN_LIMITS.filter((each) => each.op === op);
  return limits.flatMap(({ mode, against, limit, isOnMean }) => {
    const list = scores(
      results,
      ({ ours }) => (ours[mode] ?? NaN) / Math.min(...against.map((other) => ours[other] ?? NaN)),
    );
    const worst = list.at(-1);
    if (!worst) return [];
    const figure = (value: number, isLimited: boolean): string =>
      times(value) + (isLimited ? ` ${verdict(limit, value <= limit)}` : '');
    const figures = `mean ${figure(geometricMean(list), !!isOnMean)}, at most ${figure(worst.value, !isOnMean)}`;
    return `${op}, ${mode} time over ${against.join(' or ')}: ${figures} ${label(worst.layer)}`;
  });
}

/** Geometric mean and worst ratio for each group and mode of one operator, beside the targets. */
export function summary(op: Op, results: Measurement[], modes: ModeName[], build: string): string {
  const lines = groups(build).flatMap(({ op: groupOp, name, holds, targets }) => {
    const members = results.filter(({ layer }) => groupOp === op && (holds?.(layer) ?? true));
    if (members.length === 0) return [];
    return [
      `${op}, ${name} (${members.length})`,
      ...modes.flatMap((mode) =>
        summaryLine(
          mode,
          scores(members, (result) => ratio(result, mode)),
          targets[mode],
        ),
      ),
    ];
  });
  return [...lines, ...slowdownLines(op, results)].join('\n');
}
