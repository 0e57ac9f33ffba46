/** Tells a .tflite file from what is often passed in its place. */
import { invalid } from './refusals.ts';

/* eslint-disable no-control-regex -- these match the first bytes of binary files */
const OTHER_KINDS: [start: RegExp, kind: string][] = [
  [/^$/, 'empty'],
  [
    /^.{0,4}PK\x03\x04/s,
    'a zip archive, such as a MediaPipe .task bundle; unzip it and pass a .tflite file from inside',
  ],
  [/^\x1f\x8b/, 'compressed with gzip; decompress it first'],
  [/^\x08[\x01-\x20][\x12\x1a\x22\x28\x32\x3a\x42]/, 'an ONNX model; convert it to .tflite first'],
  [/^.{4}ORTM/s, 'an ONNX Runtime model; convert it to .tflite first'],
  [/^\x89HDF/, 'a Keras HDF5 model; convert it to .tflite first'],
  [/^\0asm/, 'a WebAssembly module'],
  [/^(\x89PNG|\xff\xd8\xff)/, 'an image'],
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer; fetch the file itself with git lfs pull'],
  [/^(\xef\xbb\xbf)?\s*</, 'an HTML or XML page, probably an error page; check the URL'],
  [/^\s*[{[][\s -~]*$/, "JSON, such as a server's error or a TensorFlow.js model.json"],
  [/^[\s -~]+$/, "text, probably a server's error; check the URL"],
];

export function checkFileKind(file: Uint8Array): void {
  const start = String.fromCharCode(...file.subarray(0, 64));
  if (start.startsWith('TFL3', 4)) return;
  const kind = OTHER_KINDS.find(([pattern]) => pattern.test(start))?.[1];
  throw invalid(`the file is ${kind ?? "truncated or of another kind: it lacks the mark 'TFL3'"}`);
}
