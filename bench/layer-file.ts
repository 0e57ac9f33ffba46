import { readFileSync } from 'node:fs';
import { parseLayer, type Layer } from './layer.ts';

export const readLayers = (path: string): Layer[] =>
  (JSON.parse(readFileSync(path, 'utf8')) as Partial<Layer>[]).map(parseLayer);
