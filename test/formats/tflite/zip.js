// Writes zip archives, without the checksums that the reader has no use for.

/** Fields of 16 bits, of which a pair makes one of 32. */
const fields = (...values) => Buffer.from(Uint16Array.from(values.flat()).buffer);
const long = (value) => [value & 0xffff, value >>> 16];

/** `before` is the number of bytes that the offsets allow for in front of the archive. */
export function zipOf(members, { before = 0, method = 0, extra = 0, comment = '' } = {}) {
  const [parts, directory] = [[], []];
  let offset = before;
  for (const [path, bytes] of Object.entries(members)) {
    const [name, size] = [Buffer.from(path), long(bytes.length)];
    const common = [20, 0, method, 0, 0, ...long(0), ...size, ...size, name.length];
    const header = fields(long(0x04034b50), common, extra);
    parts.push(header, name, Buffer.alloc(extra), bytes);
    directory.push(fields(long(0x02014b50), 20, common, 0, 0, 0, 0, long(0), long(offset)), name);
    offset += header.length + name.length + extra + bytes.length;
  }
  const [count, entries] = [directory.length / 2, Buffer.concat(directory)];
  const end = [long(0x06054b50), 0, 0, count, count, long(entries.length), long(offset)];
  return Buffer.concat([...parts, entries, fields(...end, comment.length), Buffer.from(comment)]);
}
