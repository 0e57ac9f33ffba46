/**
 * Finds a model in a MediaPipe .task bundle, which may hold other bundles. It is a zip archive whose
 * members MediaPipe requires to be uncompressed, so a model is a view of the file.
 */
import { unsupported, wrongType, wrongValue } from '../../errors.ts';
import { ZIP_START } from '../file-kind.ts';
import { invalid } from './refusals.ts';
import { CheckedBuffer } from './table.ts';

const [END_MARK, END_BYTES, LONGEST_COMMENT] = [0x06054b50, 22, 65535];
const [ENTRY_MARK, ENTRY_BYTES, HEADER_BYTES] = [0x02014b50, 46, 30];
const MOST_PADDING = 4;
const DEEPEST = 4;
const MOST_LISTED = 32;

const refusal = (more: string): RangeError =>
  invalid(`the file is a zip archive, such as a .task bundle${more}`);

/** Each member's name and bytes, by the archive's central directory. */
function* membersOf(archive: Uint8Array): Generator<[string, Uint8Array | undefined]> {
  const zip = new CheckedBuffer(archive);
  const lengthsAt = (at: number): number => zip.readUint16(at) + zip.readUint16(at + 2);
  const isEndAt = (at: number): boolean =>
    zip.readInt32(at) === END_MARK && at + END_BYTES + zip.readUint16(at + 20) === archive.length;
  let end = archive.length - END_BYTES;
  for (const first = Math.max(end - LONGEST_COMMENT, 0); end < first || !isEndAt(end); end--) {
    if (end < first) throw refusal(', but is truncated');
  }
  let entry = end - zip.readUint32(end + 12);
  // Offsets may leave out the padding before the archive. With more, this is an inner one's end.
  const shift = entry - zip.readUint32(end + 16);
  if (shift > MOST_PADDING) throw refusal(', but is truncated');
  while (entry < end) {
    if (zip.readInt32(entry) !== ENTRY_MARK) throw refusal(', but is corrupt');
    const header = shift + zip.readUint32(entry + 42);
    const start = header + HEADER_BYTES + lengthsAt(header + 26);
    const isStored = zip.readUint16(entry + 10) === 0;
    yield [
      zip.text(entry + ENTRY_BYTES, zip.readUint16(entry + 28)),
      isStored ? zip.range(start, zip.readUint32(entry + 20)) : undefined,
    ];
    entry += ENTRY_BYTES + lengthsAt(entry + 28) + zip.readUint16(entry + 32);
  }
}

/** A model in an inner bundle is named as in 'inner.task/model.tflite'. */
function modelsIn(file: Uint8Array): Map<string, Uint8Array> {
  const models = new Map<string, Uint8Array>();
  // Members can overlap only in a corrupt archive, where they could make the search endless.
  let room = DEEPEST * file.length;
  function search(archive: Uint8Array, prefix: string, depth: number): void {
    if ((room -= archive.length) < 0) throw refusal(', but is corrupt');
    for (const [name, bytes] of membersOf(archive)) {
      const isBundle = name.endsWith('.task') && depth < DEEPEST;
      if (!isBundle && !name.endsWith('.tflite')) continue;
      if (!bytes) throw unsupported(`a compressed zip archive; unzip it and pass '${name}'`);
      if (isBundle) search(bytes, `${prefix}${name}/`, depth + 1);
      else models.set(prefix + name, bytes);
    }
  }
  search(file, '', 1);
  return models;
}

/** The file itself, unless it is a bundle. */
export function modelIn(file: Uint8Array, member: unknown): Uint8Array {
  if (member !== undefined && typeof member !== 'string')
    throw wrongType('member', member, 'a string');
  if (!ZIP_START.test(String.fromCharCode(...file.subarray(0, 8)))) {
    if (member === undefined) return file;
    throw wrongValue('member', member, 'left out for a file that is not a .task bundle');
  }
  const models = modelsIn(file);
  if (models.size === 0) throw refusal(', but has no .tflite file in it');
  const choices = `one of '${[...models.keys()].slice(0, MOST_LISTED).join("', '")}'`;
  if (member === undefined) throw refusal(`; set the option member to ${choices}`);
  const model = models.get(member);
  if (model) return model;
  throw wrongValue('member', member, choices);
}
