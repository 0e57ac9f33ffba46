import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { inProject } from '../../js/scripts/paths.js';

const PACKAGES = ['face_detection', 'selfie_segmentation', 'hands', 'pose'];

/** The path of every model in MediaPipe's packages. */
export const mediaPipeModels = () =>
  PACKAGES.flatMap((name) => {
    const folder = inProject('node_modules/@mediapipe', name);
    const files = readdirSync(folder).filter((file) => file.endsWith('.tflite'));
    return files.map((file) => join(folder, file));
  });
