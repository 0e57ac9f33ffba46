const toTensor = ({ shape, data }) => ({ shape, data: Float32Array.from(data, Number) });

/** Turns the entries of cases.json into jobs. It needs no Node, so browsers use it too. */
export const parseCases = (entries) =>
  entries.map(({ name, op, input, filter, options, expect }) => ({
    name,
    job: { op, input: toTensor(input), filter: filter && toTensor(filter), options },
    expected: toTensor(expect),
  }));
