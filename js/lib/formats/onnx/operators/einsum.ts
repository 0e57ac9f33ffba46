/** Einsum of one or two operands, as sums, transpositions and one matrix product. */
import type { GraphValue } from '../../../plans/graph.ts';
import { countOf } from '../../../tensors.ts';
import type { Call } from '../call.ts';
import type { Operator } from '../node.ts';
import { invalid, quote } from '../refusals.ts';

/** A value with a label for each axis: a letter, or a digit for one that an ellipsis stands for. */
interface Labelled {
  value: GraphValue;
  labels: string[];
}

/** Here an ellipsis is one dot. */
const TERM = /^[a-z]{0,52}(\.[a-z]{0,52})?$/i;

/** An ellipsis's axes are counted from the last, since they broadcast. */
const spellOut = (term: string, count: number): string[] =>
  Array.from(term.replace('.', '543210'.slice(6 - count)));

const sizeOf = ({ value, labels }: Labelled, label: string): number | undefined =>
  labels.includes(label) ? value.shape[labels.indexOf(label)] : undefined;

function labelled(value: GraphValue, term: string): Labelled {
  const labels = spellOut(term, Math.max(value.shape.length - (term.length - 1), 0));
  if (labels.length === value.shape.length) return { value, labels };
  throw new RangeError(`the term ${quote(term)} does not fit rank ${value.shape.length}`);
}

function sumOut(
  call: Call,
  { value, labels }: Labelled,
  stays: (label: string) => boolean,
): Labelled {
  const axes = [...labels.keys()].filter((axis) => !stays(labels[axis]));
  return { value: call.apply('reduceSum', [value], { axes }), labels: labels.filter(stays) };
}

function arranged(call: Call, { value, labels }: Labelled, order: string[]): GraphValue {
  return call.transpose(
    value,
    order.map((label) => labels.indexOf(label)),
  );
}

function multiply(call: Call, first: Labelled, second: Labelled, result: string[]): Labelled {
  // An axis of size 1 that broadcasts is dropped, and so is one that only its own operand has.
  const reduced = (own: Labelled, other: Labelled) =>
    sumOut(call, own, (label) => {
      const [size, otherSize] = [sizeOf(own, label), sizeOf(other, label)];
      if (otherSize === undefined || size === otherSize)
        return result.includes(label) || size === otherSize;
      if (size !== 1 && otherSize !== 1)
        throw new RangeError(`the sizes of axis '${label}' differ`);
      return size !== 1 && result.includes(label);
    });
  const [a, b] = [reduced(first, second), reduced(second, first)];
  const shared = a.labels.filter((label) => b.labels.includes(label));
  const batch = shared.filter((label) => result.includes(label));
  const inner = shared.filter((label) => !result.includes(label));
  const [rows, columns] = [a, b].map(({ labels }) =>
    labels.filter((label) => !shared.includes(label)),
  );
  const sizes = (labels: string[]) =>
    labels.map((label) => sizeOf(a, label) ?? sizeOf(b, label) ?? 1);
  const matrices = (operand: Labelled, ...groups: string[][]) =>
    call.reshape(
      arranged(call, operand, groups.flat()),
      groups.map((group) => countOf(sizes(group))),
    );
  const product = call.map(
    'matmul',
    matrices(a, batch, rows, inner),
    matrices(b, batch, inner, columns),
  );
  const labels = [...batch, ...rows, ...columns];
  return { value: call.reshape(product, sizes(labels)), labels };
}

/** Without an arrow, the result has the letters that come once, in alphabetical order. */
function impliedResult(terms: string[]): string {
  const all = terms.join('');
  const isSingle = (letter: string) =>
    letter !== '.' && all.indexOf(letter) === all.lastIndexOf(letter);
  return `.${Array.from(all).filter(isSingle).sort().join('')}`;
}

const hasRepeats = (term: string): boolean => new Set(term).size < term.length;

export const einsum: Operator = (node) => {
  const equation = node.text('equation') ?? node.missing('equation');
  const sides = equation.replaceAll(' ', '').replaceAll('...', '.').split('->');
  const terms = sides[0].split(',');
  const malformed = () => invalid(`${node.label} cannot have the equation ${quote(equation)}`);
  if (sides.length > 2 || terms.length !== node.inputs.length) throw malformed();
  if (![...terms, ...sides.slice(1)].every((term) => TERM.test(term))) throw malformed();
  if (terms.length > 2) return node.lack('Einsum of more than two operands');
  if (terms.some(hasRepeats)) return node.lack('Einsum that takes a diagonal');
  const output = sides.at(1) ?? impliedResult(terms);
  const isKnown = (letter: string) => letter === '.' || sides[0].includes(letter);
  if (hasRepeats(output) || !Array.from(output).every(isKnown)) throw malformed();

  return (call) => {
    const operands = terms.map((term, position) => labelled(call.value(position), term));
    const digits = new Set(
      operands.flatMap(({ labels }) => labels.filter((label) => /\d/.test(label))),
    );
    const result = spellOut(output, digits.size);
    const [first] = operands;
    const second = operands.at(1);
    const total = second
      ? multiply(call, first, second, result)
      : sumOut(call, first, (label) => result.includes(label));
    return arranged(call, total, result);
  };
};
