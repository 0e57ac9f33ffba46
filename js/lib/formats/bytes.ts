interface ArrayClass<Result> {
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): Result;
  readonly BYTES_PER_ELEMENT: number;
}

/** The bytes as another kind of array. They are copied only if they are not aligned for it. */
export function viewAs<Result>(kind: ArrayClass<Result>, bytes: Uint8Array): Result {
  const isAligned = bytes.byteOffset % kind.BYTES_PER_ELEMENT === 0;
  const { buffer, byteOffset } = isAligned ? bytes : new Uint8Array(bytes);
  return new kind(buffer, byteOffset, Math.floor(bytes.length / kind.BYTES_PER_ELEMENT));
}
