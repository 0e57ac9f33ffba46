// Writes .tflite files, for the benchmark and the tests. Numbers are those of TFLite's schema.
import { Builder } from 'flatbuffers';

/**
 * @typedef {Float32Array | Int32Array | Uint16Array | Uint8Array | BigInt64Array} Numbers
 * @typedef {{ fields: Field[] }} Table Its fields are in the schema's order.
 * @typedef {number | bigint | string | Numbers | Table | Table[] | undefined} Field
 *
 * @typedef {object} FileTensor
 * @property {number[]} shape
 * @property {number} [type]
 * @property {Numbers} [data]
 * @property {string} [name]
 * @property {Field[]} [more] The fields after the name.
 *
 * @typedef {object} FileOperator
 * @property {number} code
 * @property {number[]} inputs
 * @property {number[]} outputs
 * @property {number} [optionsType]
 * @property {Field[]} [options]
 * @property {string} [customName]
 * @property {Uint8Array} [customOptions]
 *
 * @typedef {{ tensors: FileTensor[], operators: FileOperator[], inputs: number[], outputs: number[] }} Graph
 */

const SCHEMA_VERSION = 3;
const LARGEST_BYTE_CODE = 127;
const ALIGNMENT = 16;

/** @type {(...fields: Field[]) => Table} */
export const table = (...fields) => ({ fields });

/** @type {(numbers: Numbers) => Uint8Array} */
export const bytesOf = ({ buffer, byteOffset, byteLength }) =>
  new Uint8Array(buffer, byteOffset, byteLength);

/**
 * @param {Builder} builder
 * @param {Exclude<Field, number | bigint | undefined>} item
 * @returns {number}
 */
function write(builder, item) {
  if (typeof item === 'string') return builder.createString(item);
  if (ArrayBuffer.isView(item)) {
    builder.startVector(item.BYTES_PER_ELEMENT, item.length, ALIGNMENT);
    for (const byte of bytesOf(item).toReversed()) builder.writeInt8(byte);
    return builder.endVector();
  }
  if (Array.isArray(item)) {
    const offsets = item.map((each) => write(builder, each));
    builder.startVector(4, offsets.length, 4);
    for (const offset of offsets.reverse()) builder.addOffset(offset);
    return builder.endVector();
  }
  const adders = item.fields.map((field, slot) => {
    if (field === undefined) return undefined;
    // The format is little-endian, so a byte field may be stored as a 32-bit one.
    if (typeof field === 'number') return () => builder.addFieldInt32(slot, field, null);
    if (typeof field === 'bigint') return () => builder.addFieldInt64(slot, field, null);
    const offset = write(builder, field);
    return () => builder.addFieldOffset(slot, offset, 0);
  });
  builder.startObject(adders.length);
  for (const add of adders) add?.();
  return builder.endObject();
}

/** @param {Table} model */
export function serialize(model) {
  const builder = new Builder();
  builder.finish(write(builder, model), 'TFL3');
  return builder.asUint8Array();
}

/** The schema's Model, with a buffer for each tensor and a code for each operator. @param {Graph} graph */
export function modelTable({ tensors, operators, inputs, outputs }) {
  const ints = (/** @type {number[]} */ list) => Int32Array.from(list);
  const subgraph = table(
    tensors.map(({ shape, type, data, name, more = [] }, index) =>
      table(ints(shape), type, data && index + 1, name ?? `tensor${index}`, ...more),
    ),
    ints(inputs),
    ints(outputs),
    operators.map(({ inputs, outputs, optionsType, options, customOptions }, index) =>
      table(
        index,
        ints(inputs),
        ints(outputs),
        optionsType,
        options && table(...options),
        customOptions,
      ),
    ),
  );
  const codes = operators.map(({ code, customName }) =>
    table(Math.min(code, LARGEST_BYTE_CODE), customName, 1, code),
  );
  const buffers = [table(), ...tensors.map(({ data }) => table(data && bytesOf(data)))];
  return table(SCHEMA_VERSION, codes, [subgraph], undefined, buffers);
}

export const tfliteFile = (/** @type {Graph} */ graph) => serialize(modelTable(graph));
