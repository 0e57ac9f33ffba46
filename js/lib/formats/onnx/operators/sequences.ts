/** PyTorch writes `chunk` and `split` as SplitToSequence and SequenceAt, which together slice. */
import type { ModelTensor } from '../../../models/model.ts';
import { axisOf } from '../../../plans/shapes.ts';
import type { Node, Tensors, Translate } from '../node.ts';
import { equalParts } from './moves.ts';

const OTHER_USES = 'sequences, other than SequenceAt of SplitToSequence';

/** Its inputs are the tensor, the sizes of the parts, and the position of one. */
const takePart =
  (given: number, keepsAxis: boolean): Translate =>
  (call) => {
    const x = call.value(0);
    const axis = axisOf(given, x.shape.length);
    const size = x.shape[axis];
    let sizes;
    if (call.has(1) && call.unwidened(1).shape.length > 0) {
      sizes = call.numbers(1);
    } else {
      const part = call.number(1, 1);
      if (part < 1) throw new RangeError('split must be positive');
      call.spend(size / part);
      sizes = equalParts(size, part, Math.ceil(size / part));
    }
    const position = call.number(2);
    const length = sizes.at(position);
    if (length === undefined)
      throw new RangeError(`there is no part ${position} of ${sizes.length}`);
    const start = sizes.slice(0, position).reduce((sum, each) => sum + each, 0);
    const result = call.slice(x, axis, start, length);
    return keepsAxis || call.has(1) ? result : call.reshape(result, x.shape.toSpliced(axis, 1));
  };

export class Sequences {
  readonly #splits = new Map<ModelTensor | undefined, { inputs: Tensors; translate: Translate }>();

  /** The node itself is needed only if something else reads the sequence. */
  split(node: Node): Translate {
    const translate = takePart(node.int('axis', 0), node.flag('keepdims', 1));
    if (node.outputs[0]) this.#splits.set(node.outputs[0], { inputs: node.inputs, translate });
    return node.lack(OTHER_USES);
  }

  at(node: Node): Translate {
    const [sequence, position] = node.inputs;
    const split = this.#splits.get(sequence);
    if (!split) return node.lack(OTHER_USES);
    node.inputs = [split.inputs[0], split.inputs[1], position];
    return split.translate;
  }
}
