/** What each of a subgraph's tensors stands for, in one use of that subgraph. */
import type { ModelTensor } from '../../models/model.ts';
import { isConstant, storedOf } from './constants.ts';
import type { FileTensor } from './file.ts';
import { invalid } from './refusals.ts';

export class Scope {
  /** Those that have a value so far. */
  readonly tensors = new Map<FileTensor, ModelTensor>();

  /** All scopes of a file share `constants`, so that a subgraph's weights are held only once. */
  constructor(readonly constants: Map<FileTensor, ModelTensor>) {}

  define(tensor: FileTensor, meaning: ModelTensor = { name: tensor.name }): ModelTensor {
    if (this.tensors.has(tensor) || tensor.bytes.length > 0) {
      throw invalid(`tensor '${tensor.name}' gets its value twice`);
    }
    this.tensors.set(tensor, meaning);
    return meaning;
  }

  read(tensor: FileTensor): ModelTensor {
    const { name, isVariable, isExternal } = tensor;
    let found = this.tensors.get(tensor) ?? this.constants.get(tensor);
    if (!found) {
      if (!isConstant(tensor) && !isVariable && !isExternal) {
        const causes = 'the graph has a cycle, is out of order or lacks data';
        throw invalid(`tensor '${name}' is read before it has a value: ${causes}`);
      }
      found = { name, stored: isConstant(tensor) ? storedOf(tensor) : undefined };
      this.constants.set(tensor, found);
    }
    this.tensors.set(tensor, found);
    return found;
  }
}
