/** Each build's module in base64. js/scripts/wasm.js writes this file into dist/. */
import type { Build } from '../types.ts';

declare const modules: Record<Build, string>;
export default modules;
