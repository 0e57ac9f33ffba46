import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, parse } from 'node:path';
import sharp from 'sharp';
import { inProject } from '../../js/scripts/paths.js';
import { messageOf } from '../calls.ts';
import type { Host } from '../hosts.ts';
import { tableRow } from '../report.ts';
import type { ModelSource } from './engine.ts';
import { PHOTO_SIDE, type Feed } from './inputs.ts';

export interface Model {
  name: string;
  path: string;
  /** `transformer` puts an ONNX model among the transformers in the summary. */
  kind?: string;
  source: ModelSource;
}

/** How PyTorch and Optimum name the file of a model's weights. */
const WEIGHT_SUFFIXES = ['.data', '_data'];
const NAME_WIDTH = 33;

/** MODEL.json, which may lie beside a model. */
function readNotes(path: string): { kind?: string; inputs?: Record<string, Feed> } {
  try {
    return existsSync(path) ? (JSON.parse(readFileSync(path, 'utf8')) as object) : {};
  } catch (error) {
    throw new Error(`${path}: ${messageOf(error)}`, { cause: error });
  }
}

/** Makes the files, and the photo for their inputs, reachable from the host. */
export async function listModels({ locate }: Host, paths: string[]): Promise<Model[]> {
  const photo = inProject('build/bench/photo.rgb');
  const picture = sharp(inProject('js/examples/portrait.jpg'));
  const square = picture.resize(PHOTO_SIDE, PHOTO_SIDE, { fit: 'fill' });
  writeFileSync(photo, await square.raw().toBuffer());
  const photoUrl = locate(photo);

  return paths.map((path) => {
    const { dir, name, ext } = parse(path);
    const format = ext.slice(1);
    if (format !== 'onnx' && format !== 'tflite') {
      throw new RangeError(`${path} is neither an .onnx nor a .tflite file`);
    }
    if (!existsSync(path)) throw new RangeError(`there is no file ${path}`);
    const { kind, inputs: feeds = {} } = readNotes(join(dir, `${name}.json`));
    const weights = WEIGHT_SUFFIXES.map((suffix) => path + suffix).filter(existsSync);
    const externalData = Object.fromEntries(weights.map((file) => [basename(file), locate(file)]));
    return {
      name,
      path,
      kind,
      source: { format, url: locate(path), externalData, feeds, photoUrl },
    };
  });
}

export const printRow = (name: string, cells: string[], width = 11): void =>
  console.log(tableRow(name, NAME_WIDTH, cells, width));

/** A model that fails gets a row that says why, and fails the run, but does not stop it. */
export async function measureEach<Result>(
  models: Model[],
  measure: (model: Model) => Promise<Result>,
): Promise<(Result & Omit<Model, 'source'> & Pick<ModelSource, 'format'>)[]> {
  const results = [];
  for (const model of models) {
    const { source, ...description } = model;
    try {
      results.push({ ...description, format: source.format, ...(await measure(model)) });
    } catch (error) {
      printRow(model.name, [` FAILED ${messageOf(error).split('\n')[0]}`]);
      process.exitCode = 1;
    }
  }
  const failed = models.length - results.length;
  if (failed > 0) console.log(`\n${failed} of ${models.length} failed, and count in no summary.`);
  return results;
}
