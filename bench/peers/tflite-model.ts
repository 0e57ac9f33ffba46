import { Builder } from 'flatbuffers';

export interface TfliteOperator {
  /** A `BuiltinOperator` of TFLite's schema. */
  code: number;
  /** A `BuiltinOptions` type, and that table's fields in schema order. */
  optionsType: number;
  options: number[];
  inputShape: number[];
  /** The operator's further inputs. */
  constants: { data: Float32Array; shape: number[] }[];
  outputShape: number[];
}

type Reference = { offset: number };
type Field = number | Reference | undefined;

const SCHEMA_VERSION = 3;
const FLOAT32 = 0;
const BUFFER_ALIGNMENT = 16;

/** A float32 `.tflite` file of one operator. */
export function tfliteModel(operator: TfliteOperator): Uint8Array {
  const builder = new Builder();
  builder.forceDefaults(true);

  // The format is little-endian, so a byte field may be stored as a 32-bit one.
  const table = (...fields: Field[]): Reference => {
    builder.startObject(fields.length);
    fields.forEach((field, slot) => {
      if (typeof field === 'number') builder.addFieldInt32(slot, field, 0);
      else if (field) builder.addFieldOffset(slot, field.offset, 0);
    });
    return { offset: builder.endObject() };
  };
  const vector = (items: (number | Reference)[]): Reference => {
    builder.startVector(4, items.length, 4);
    for (const item of [...items].reverse()) {
      if (typeof item === 'number') builder.addInt32(item);
      else builder.addOffset(item.offset);
    }
    return { offset: builder.endVector() };
  };
  const buffer = (data: Float32Array): Reference => {
    builder.startVector(1, data.byteLength, BUFFER_ALIGNMENT);
    for (const value of data.slice().reverse()) builder.writeFloat32(value);
    return table({ offset: builder.endVector() });
  };
  const tensor = (name: string, shape: number[], bufferIndex = 0): Reference =>
    table(vector(shape), FLOAT32, bufferIndex, { offset: builder.createString(name) });

  const { code, optionsType, options, inputShape, constants, outputShape } = operator;
  const inputs = [
    tensor('x', inputShape),
    ...constants.map(({ shape }, i) => tensor(`constant${i}`, shape, i + 1)),
  ];
  const outputs = vector([inputs.length]);
  const node = table(0, vector([...inputs.keys()]), outputs, optionsType, table(...options));
  const tensors = vector([...inputs, tensor('y', outputShape)]);
  const subgraph = table(tensors, vector([0]), outputs, vector([node]));
  const codes = vector([table(code, undefined, 1, code)]);
  const buffers = vector([table(), ...constants.map(({ data }) => buffer(data))]);
  const model = table(SCHEMA_VERSION, codes, vector([subgraph]), undefined, buffers);
  builder.finish(model.offset, 'TFL3');
  return builder.asUint8Array();
}
