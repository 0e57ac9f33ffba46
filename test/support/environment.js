// Jest's Node environment, but quicker. In its sandbox each look-up of a global calls into C++,
// unless a script has declared a constant of that name.
import { runInContext } from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';

const GLOBALS = [
  ...['Array', 'ArrayBuffer', 'JSON', 'Map', 'Math', 'Number', 'Object', 'String', 'Symbol'],
  ...['Float32Array', 'Float64Array', 'Int32Array', 'Uint8Array', 'Uint16Array', 'Uint32Array'],
];

export default class extends TestEnvironment {
  async setup() {
    await super.setup();
    runInContext(`const { ${GLOBALS.join(', ')}, globalThis } = this;`, this.getVmContext());
  }
}
