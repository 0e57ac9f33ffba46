// Makes a module smaller: node shrink.js INPUT OUTPUT. It keeps to the features that the input declares.
import { readFileSync, writeFileSync } from 'node:fs';
import binaryen from 'binaryen';

/** These leave each operation where it is. */
const TIDYING = [
  'remove-unused-names',
  'remove-unused-brs',
  'merge-blocks',
  'optimize-instructions',
  'optimize-added-constants',
  'vacuum',
];

const [input, output] = process.argv.slice(2);
const module = binaryen.readBinary(readFileSync(input));
binaryen.setOptimizeLevel(2);
binaryen.setShrinkLevel(2);
// The linker puts nothing in the first kilobyte, so constant offsets can go into loads and stores.
binaryen.setLowMemoryUnused(true);
module.runPasses(['duplicate-function-elimination', 'remove-unused-module-elements']);

for (let index = 0; index < module.getNumFunctions(); index++) {
  const code = module.getFunctionByIndex(index);
  const { body, vars } = binaryen.getFunctionInfo(code);
  if (!body) continue;
  // The full set moves each operation down to its use, which undoes the kernels' KEEP_ORDER and makes
  // engines spill. It also renumbers their locals in a way that compresses worse.
  if (vars.includes(binaryen.v128)) {
    module.runPassesOnFunction(code, TIDYING);
  } else {
    module.runPassesOnFunction(code, ['flatten', 'rereloop']);
    module.optimizeFunction(code);
    module.optimizeFunction(code);
  }
}

module.runPasses(['strip-debug', 'strip-producers', 'strip-target-features']);
writeFileSync(output, module.emitBinary());
