import { ByteBuffer } from 'flatbuffers';
import type { Format, ModelFile } from './engine.ts';

// Fields of TFLite's schema.
const MODEL_SUBGRAPHS = 2;
const SUBGRAPH_TENSORS = 0;
const TENSOR_SHAPE = 0;
const TENSOR_SHAPE_SIGNATURE = 7;

/** LiteRT.js runs no model with open sizes, so it gets a copy that declares the stored ones. */
export function withSizesClosed(file: ModelFile, format: Format): ModelFile {
  if (format !== 'tflite') return file;
  const buffer = new ByteBuffer(new Uint8Array(file.bytes));

  /** Where each 4-byte element of a table's vector lies. */
  function elements(table: number, field: number): number[] {
    const offset = buffer.__offset(table, 4 + 2 * field);
    if (offset === 0) return [];
    const [start, length] = [buffer.__vector(table + offset), buffer.__vector_len(table + offset)];
    return Array.from({ length }, (_, index) => start + 4 * index);
  }
  const tables = (table: number, field: number): number[] =>
    elements(table, field).map((at) => buffer.__indirect(at));

  for (const subgraph of tables(buffer.__indirect(0), MODEL_SUBGRAPHS)) {
    for (const tensor of tables(subgraph, SUBGRAPH_TENSORS)) {
      const stored = elements(tensor, TENSOR_SHAPE);
      for (const [axis, at] of elements(tensor, TENSOR_SHAPE_SIGNATURE).entries()) {
        buffer.writeInt32(at, buffer.readInt32(stored[axis]));
      }
    }
  }
  return { bytes: buffer.bytes() };
}
