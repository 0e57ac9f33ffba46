import type { Node, Operators, Translate } from '../node.ts';
import { invalid, quote } from '../refusals.ts';
import { ATTENTION } from './attention.ts';
import { einsum } from './einsum.ts';
import { ELEMENTWISE } from './elementwise.ts';
import { INDEXING } from './indexing.ts';
import { MOVES } from './moves.ts';
import { NORMS } from './norms.ts';
import { PRODUCTS } from './products.ts';
import { RECURRENT } from './recurrent.ts';
import { REDUCTIONS } from './reductions.ts';
import { resize } from './resize.ts';
import type { Sequences } from './sequences.ts';
import { SHAPES } from './shapes.ts';
import { WINDOWS } from './windows.ts';

const [FIRST_OPSET, LAST_OPSET] = [7, 27];

const OPERATORS: Operators = {
  ...ATTENTION,
  ...ELEMENTWISE,
  ...INDEXING,
  ...MOVES,
  ...NORMS,
  ...PRODUCTS,
  ...RECURRENT,
  ...REDUCTIONS,
  ...SHAPES,
  ...WINDOWS,
  Einsum: einsum,
  If:
    ({ branches }) =>
    (call) => ({ inline: branches[call.number(0) ? 0 : 1] }),
  Resize: resize,
  Upsample: resize,
};

export function readOperator(node: Node, sequences: Sequences): Translate {
  const { operator, opset } = node;
  if (operator === 'SplitToSequence') return sequences.split(node);
  if (operator === 'SequenceAt') return sequences.at(node);
  // Any other Constant is stored, and does not come here.
  if (operator === 'Constant') {
    return node.lack(`Constant with ${quote(node.takeRest().at(0) ?? node.missing('value'))}`);
  }
  if (!Object.hasOwn(OPERATORS, operator)) return node.lack(operator.slice(0, 80));
  if (!opset) throw invalid('the file names no opset');
  // Not has only its first version, which is what ONNX's own tools then write.
  if ((opset < FIRST_OPSET && operator !== 'Not') || opset > LAST_OPSET) {
    return node.lack(`opset ${opset} (only ${FIRST_OPSET} to ${LAST_OPSET} are known)`);
  }
  return OPERATORS[operator](node);
}
