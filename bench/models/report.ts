import { geometricMean, tableRow, times, verdict } from '../report.ts';

export const nameOf = (path: string): string => path.replace(/^.*\/|\.tflite$/g, '');

export const line = (name: string, cells: string[], width = 11): string =>
  tableRow(name, 33, cells, width);

export function meanAndWorst(ratios: number[], goals: { mean?: number; worst?: number }): string {
  const figure = (value: number, goal?: number): string =>
    times(value) + (goal ? ` ${verdict(goal, value >= goal)}` : '');
  const mean = geometricMean(ratios.map((value) => ({ value })));
  return `mean ${figure(mean, goals.mean)}, worst ${figure(Math.min(...ratios), goals.worst)}`;
}
