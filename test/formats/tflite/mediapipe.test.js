import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import sharp from 'sharp';
import { mediaPipeModels } from '../../../bench/models/files.js';
import { inProject } from '../../../js/scripts/paths.js';
import { useEveryBuild } from '../../support/builds.js';
import { randomTensor } from '../../support/random.js';
import { useLitert } from './litert.js';

const expectLikeLitert = useLitert(useEveryBuild());
const paths = mediaPipeModels();

async function photoAndNoise([{ shape }]) {
  const photo = sharp(inProject('js/examples/portrait.jpg'));
  const pixels = await photo.resize(shape[2], shape[1], { fit: 'fill' }).raw().toBuffer();
  return [[Float32Array.from(pixels, (level) => level / 255)], [randomTensor(shape, 1).data]];
}

// This mask magnifies rounding: on the photo, LiteRT's own is 1.9e-3 from a run in float64.
const shareFor = (model) => (run, output) =>
  model === 'pose_landmark_full.tflite' && output === 'Identity_2' && run === 0 ? 5e-3 : 1e-3;

test("all of MediaPipe's models are found", () => expect(paths).toHaveLength(10));

test.each(paths.map((path) => [basename(path), path]))(
  '%s matches LiteRT on the photo and on noise',
  (model, path) => expectLikeLitert(readFileSync(path), photoAndNoise, shareFor(model)),
);
