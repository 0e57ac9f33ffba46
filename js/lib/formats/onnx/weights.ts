/** Finds a stored tensor's data: raw, listed in a typed field, or in another file. */
import { arrayClass, defaultKind, elementBytes } from '../../arrays.ts';
import type { ExternalData, Stored } from '../../models/model.ts';
import { countOf, formatShape } from '../../tensors.ts';
import type { AnyData, DataType } from '../../types.ts';
import { viewAs } from '../bytes.ts';
import type { TensorProto } from './protos.ts';
import { invalid, quote } from './refusals.ts';
import { DOUBLE, FLOAT, INT64 } from './types.ts';
import { BYTES, decoding, FIXED32, FIXED64, VARINT, Wire } from './wire.ts';

/** The field that lists a type's values, and the form that each has. */
const LISTS: Partial<Record<number, [field: number, form: number]>> = {
  [FLOAT]: [4, FIXED32],
  [INT64]: [7, VARINT],
  [DOUBLE]: [10, FIXED64],
};
const INT32_LIST = [5, VARINT];

const misfit = (name: string, { dims }: TensorProto): RangeError =>
  invalid(`the data of tensor ${quote(name)} do not fit its shape ${formatShape(dims)}`);

export class Weights {
  /** Locations that the model names and the caller has not given. */
  readonly #missing = new Set<string>();

  constructor(
    private readonly file: Uint8Array,
    private readonly external: ExternalData,
  ) {}

  stored(name: string, tensor: TensorProto, dtype: DataType): Stored {
    if (tensor.dims.some((size) => size < 0)) throw misfit(name, tensor);
    const location = tensor.external && (tensor.external.get('location') ?? '');
    if (location !== undefined && !this.external.has(location)) this.#missing.add(location);
    // These are checked now, so that a false shape is not taken for a model that is too large.
    if (location === undefined && countOf(tensor.dims) > tensor.end - tensor.start) {
      throw misfit(name, tensor);
    }
    const read = () => {
      const data = this.#read(name, tensor, dtype);
      return dtype === 'bool' ? (data as Uint8Array).map((byte) => Math.min(byte, 1)) : data;
    };
    return { dtype, shape: tensor.dims, read };
  }

  #read(name: string, tensor: TensorProto, dtype: DataType): AnyData {
    const isDouble = tensor.type === DOUBLE;
    const length = countOf(tensor.dims) * (isDouble ? 8 : elementBytes(dtype));
    const bytes = tensor.external ? this.#readExternal(name, tensor.external, length) : tensor.raw;
    if (!bytes) return decoding(() => this.#readListed(name, tensor, dtype));
    if (bytes.length !== length) throw misfit(name, tensor);
    return isDouble ? new Float32Array(viewAs(Float64Array, bytes)) : bytes;
  }

  #readExternal(name: string, entries: Map<string, string>, needed: number): Uint8Array {
    const location = entries.get('location') ?? '';
    const bytes = this.external.get(location);
    if (!bytes) {
      const [some, more] = [[...this.#missing].slice(0, 8), this.#missing.size - 8];
      const names = some.map(quote).join(', ') + (more > 0 ? ` and ${more} more` : '');
      throw invalid(`its external data are missing; give ${names} in the option externalData`);
    }
    const start = Number(entries.get('offset') ?? 0);
    const end = start + (Number(entries.get('length') ?? 0) || needed);
    if (Number.isInteger(start) && start >= 0 && end >= start && end <= bytes.length) {
      return bytes.subarray(start, end);
    }
    const place = `the ${bytes.length} bytes of the external data ${quote(location)}`;
    throw invalid(`tensor ${quote(name)} lies outside ${place}`);
  }

  #readListed(name: string, tensor: TensorProto, dtype: DataType): AnyData {
    const [usualField, form] = LISTS[tensor.type] ?? INT32_LIST;
    const field = tensor.field ?? usualField;
    const wire = new Wire(this.file.subarray(tensor.start, tensor.end));
    const size = countOf(tensor.dims);
    // Halves are listed as their bits.
    const data: AnyData = new (arrayClass(
      dtype === 'float16' ? 'Uint16Array' : defaultKind(dtype),
    ))(size);
    let count = 0;
    const readValue = () => {
      if (form === FIXED32) data[count++] = wire.readFloat();
      else if (form === FIXED64) data[count++] = wire.readDouble();
      else
        (data as AnyData)[count++] = dtype === 'int64' ? wire.readInt64() : wire.readVarint(true);
    };
    for (let key; (key = wire.nextKey(wire.length));) {
      if (key === 8 * field + BYTES || key === 8 * field + form) wire.readEach(readValue);
    }
    if (count !== size) throw misfit(name, tensor);
    return data;
  }
}
