/** From the project's root. It takes 256x256 RGB and gives each pixel's chance of being a person. */
export const SEGMENTATION_MODEL =
  'node_modules/@mediapipe/selfie_segmentation/selfie_segmentation.tflite';
