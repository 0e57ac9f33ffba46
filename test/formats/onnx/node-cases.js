// Runs ONNX's own node tests, from onnx/backend/test/data/node in the Python package onnx:
//   npm run check:onnx -- FOLDER [PATTERN]
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'lanewise';
import { compileOnnx } from 'lanewise/onnx';
import { inProject } from '../../../js/scripts/paths.js';
import { assertSameTensor } from './compare.js';
import { decodeTensor, ModelProto, TYPES } from './files.js';

/** Those of ONNX's own runner. */
const TOLERANCE = { relative: 1e-3, absolute: 1e-7 };
const LEAST_SHARE = 0.99;

/** The scope comes from the manual, and not from what the reader accepts. */
const manual = readFileSync(inProject('docs/onnx.md'), 'utf8');
const OPERATORS = new Set(/## Operators[^]*?```text\n([^]*?)```/.exec(manual)[1].split(/\s+/));
const PORT_TYPES = ['float32', 'float16', 'int8', 'uint8', 'int32', 'int64', 'bool'].map(
  (dtype) => TYPES[dtype][0],
);
const INNER_TYPES = [...PORT_TYPES, TYPES.float64[0]];

/** The forms of those operators that the manual says are refused. */
const STATED_LIMITS =
  /training mode|MaxPool's indices|in three dimensions|other than two dimensions|takes a diagonal|rank [7-9]/;

function hasListedNodes({ node, initializer }) {
  const isListedAttribute = ({ name, i, t, g }) =>
    (name !== 'to' || INNER_TYPES.includes(Number(i))) &&
    (!t || INNER_TYPES.includes(t.dataType)) &&
    (!g || hasListedNodes(g));
  return (
    initializer.every(({ dataType }) => INNER_TYPES.includes(dataType)) &&
    node.every(
      (each) =>
        !each.domain && OPERATORS.has(each.opType) && each.attribute.every(isListedAttribute),
    )
  );
}

function isInScope(file) {
  const { graph } = ModelProto.decode(file);
  const hasListedType = ({ type }) => PORT_TYPES.includes(type.tensorType?.elemType);
  return [...graph.input, ...graph.output].every(hasListedType) && hasListedNodes(graph);
}

function tensorsIn(folder, kind) {
  const pathOf = (index) => join(folder, `${kind}_${index}.pb`);
  const tensors = [];
  while (existsSync(pathOf(tensors.length)))
    tensors.push(decodeTensor(readFileSync(pathOf(tensors.length))));
  return tensors;
}

/** Gives 'passed', 'refused', 'failed' or 'wrong', and why. */
function outcomeOf(lw, folder, file) {
  const sets = readdirSync(folder).filter((name) => name.startsWith('test_data_set'));
  let [model, results] = [];
  try {
    model = compileOnnx(lw, file);
    results = sets.map((set) => model.run(...tensorsIn(join(folder, set), 'input')));
  } catch (error) {
    return [error.code === 'unsupported-model' ? 'refused' : 'failed', error.message];
  } finally {
    model?.dispose();
  }
  try {
    if (sets.length === 0) throw new Error('the case has no data');
    sets.forEach((set, index) => {
      const expected = tensorsIn(join(folder, set), 'output');
      if (expected.length !== results[index].length)
        throw new Error('the outputs are too few or too many');
      expected.forEach((each, port) =>
        assertSameTensor(results[index][port], each, `output ${port}`, TOLERANCE),
      );
    });
  } catch (error) {
    return ['wrong', error.message];
  }
  return ['passed'];
}

const [root, pattern = ''] = process.argv.slice(2);
if (!root) throw new Error('Usage: npm run check:onnx -- FOLDER [PATTERN]');
const lw = await load();
const counts = { passed: 0, refused: 0, failed: 0, wrong: 0 };
const [limited, others] = [[], { ...counts }];
for (const name of readdirSync(root).filter((each) => each.match(pattern))) {
  const file = readFileSync(join(root, name, 'model.onnx'));
  const [outcome, reason] = outcomeOf(lw, join(root, name), file);
  const tally = isInScope(file) ? counts : others;
  if (tally === counts && outcome === 'refused' && STATED_LIMITS.test(reason)) {
    limited.push(name);
    continue;
  }
  tally[outcome]++;
  const isExpected = outcome === 'passed' || (tally === others && outcome === 'refused');
  if (!isExpected) console.log(`${outcome}: ${name}: ${reason}`);
}

const total = Object.values(counts).reduce((sum, count) => sum + count);
const percent = (cases) => `${((100 * counts.passed) / cases).toFixed(1)}%`;
console.log(
  `\n${total} cases of the listed operators and types:`,
  counts,
  `${percent(total)} pass`,
);
console.log(`${limited.length} more are refused as the manual says: ${limited.join(', ')}`);
console.log(`With those, ${percent(total + limited.length)} pass`);
console.log('Cases of other operators or types:', others);
const isGood = counts.passed / total >= LEAST_SHARE && counts.wrong + others.wrong === 0;
process.exitCode = isGood ? 0 : 1;
