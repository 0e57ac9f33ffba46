import type { ModelNode, ModelTensor } from '../../models/model.ts';
import { invalid } from './refusals.ts';

/**
 * Puts each node after those that it reads from. ONNX asks that of a file, but ONNX Runtime does
 * not, and so tools that add casts for float16 leave them at the end.
 */
export function inRunningOrder(nodes: readonly ModelNode[]): ModelNode[] {
  const awaited = new Map<ModelTensor | undefined, ModelNode>();
  for (const node of nodes) {
    for (const output of node.outputs) if (output) awaited.set(output, node);
  }
  const ordered: ModelNode[] = [];
  const begun = new Set<ModelNode>();
  for (const first of nodes) {
    if (begun.has(first)) continue;
    begun.add(first);
    // A chain may be too long for recursion.
    for (const path = [{ node: first, nextInput: 0 }]; path.length > 0;) {
      const last = path[path.length - 1];
      const { inputs, outputs, label } = last.node;
      if (last.nextInput === inputs.length) {
        for (const output of outputs) awaited.delete(output);
        ordered.push(last.node);
        path.pop();
        continue;
      }
      const producer = awaited.get(inputs[last.nextInput++]);
      if (!producer) continue;
      if (begun.has(producer)) throw invalid(`${label} depends on its own result`);
      begun.add(producer);
      path.push({ node: producer, nextInput: 0 });
    }
  }
  return ordered;
}

/** What the nodes read and do not make. */
export function inputsOf(nodes: readonly ModelNode[]): ModelTensor[] {
  const read = new Set<ModelTensor>();
  for (const { inputs } of nodes) for (const input of inputs) if (input) read.add(input);
  for (const { outputs } of nodes) for (const output of outputs) if (output) read.delete(output);
  return [...read];
}

/** Leaves out the nodes on which none of `wanted` depends. */
export function neededFor(
  wanted: ModelNode['outputs'],
  ordered: readonly ModelNode[],
): ModelNode[] {
  const needed = new Set(wanted);
  const kept = ordered.toReversed().filter(({ inputs, outputs }) => {
    const isNeeded = outputs.some((output) => output && needed.has(output));
    if (isNeeded) for (const input of inputs) needed.add(input);
    return isNeeded;
  });
  return kept.reverse();
}
