/** Recognises what is often passed to a reader in place of its own kind of file. */

/* eslint-disable no-control-regex -- these match the first bytes of binary files */
// MediaPipe puts a few bytes before its archives, to align the models in them.
export const ZIP_START = /^.{0,4}PK\x03\x04/s;

const KINDS: [start: RegExp, kind: string][] = [
  [/^$/, 'empty'],
  [/^.{4}TFL3/s, 'a .tflite model; use compileTflite'],
  [
    /^.{4}ORTM/s,
    "an .ort model, in ONNX Runtime's own format; use the .onnx file that it came from",
  ],
  [ZIP_START, 'a zip archive; unzip it, or for a MediaPipe .task bundle use compileTflite'],
  [/^\x1f\x8b/, 'compressed with gzip; decompress it first'],
  [/^\x08[\x01-\x20][\x12\x1a\x22\x28\x32\x3a\x42]/, 'an ONNX model; use compileOnnx'],
  [/^\x89HDF/, 'a Keras HDF5 model; convert it to .onnx or .tflite first'],
  [/^\0asm/, 'a WebAssembly module'],
  [/^(\x89PNG|\xff\xd8\xff)/, 'an image'],
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer; fetch the file itself with git lfs pull'],
  [/^(\xef\xbb\xbf)?\s*</, 'an HTML or XML page, probably an error page; check the URL'],
  [/^\s*[{[][\s -~]*$/, "JSON, such as a server's error or a TensorFlow.js model.json"],
  [/^[\s -~]+$/, "text, probably a server's error; check the URL"],
];

/** Words to follow "the file is". Models are named too, so a reader rules out its own kind first. */
export function describeOtherFile(bytes: Uint8Array): string | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 64));
  return KINDS.find(([pattern]) => pattern.test(start))?.[1];
}
