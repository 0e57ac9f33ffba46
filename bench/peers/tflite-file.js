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
 * @property {number} [version]
 * @property {number[]} inputs
 * @property {number[]} outputs
 * @property {number} [optionsType]
 * @property {Field[]} [options]
 * @property {string} [customName]
 * @property {Uint8Array} [customOptions]
 *
 * @typedef {object} Graph
 * @property {FileTensor[]} tensors
 * @property {FileOperator[]} operators
 * @property {number[]} inputs
 * @property {number[]} outputs
 * @property {Graph[]} [subgraphs] Of the main graph: the others, which are numbered from 1.
 */

const SCHEMA_VERSION = 3;
const LARGEST_BYTE_CODE = 127;
/** From here on, options are in the schema's BuiltinOptions2. */
const FIRST_STABLEHLO_CODE = 162;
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

/** The schema's Model, with a buffer for each tensor and a code for each operator. @param {Graph} main */
export function modelTable(main) {
  const ints = (/** @type {number[]} */ list) => Int32Array.from(list);
  /** @type {Table[]} */
  const codes = [];
  const buffers = [table()];

  /** @param {FileTensor} tensor @param {number} index */
  function tensorTable({ shape, type, data, name, more = [] }, index) {
    const buffer = buffers.push(table(data && bytesOf(data))) - 1;
    return table(ints(shape), type, data && buffer, name ?? `tensor${index}`, ...more);
  }

  /** @param {FileOperator} operator */
  function operatorTable({
    code,
    version = 1,
    customName,
    inputs,
    outputs,
    optionsType,
    options,
    customOptions,
  }) {
    const index =
      codes.push(table(Math.min(code, LARGEST_BYTE_CODE), customName, version, code)) - 1;
    const { fields } = table(
      index,
      ints(inputs),
      ints(outputs),
      undefined,
      undefined,
      customOptions,
    );
    const slot = code < FIRST_STABLEHLO_CODE ? 3 : 11;
    [fields[slot], fields[slot + 1]] = [optionsType, options && table(...options)];
    return table(...fields);
  }

  const subgraphs = [main, ...(main.subgraphs ?? [])].map(
    ({ tensors, operators, inputs, outputs }) =>
      table(tensors.map(tensorTable), ints(inputs), ints(outputs), operators.map(operatorTable)),
  );
  return table(SCHEMA_VERSION, codes, subgraphs, undefined, buffers);
}

export const tfliteFile = (/** @type {Graph} */ graph) => serialize(modelTable(graph));
