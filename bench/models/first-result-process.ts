// The fresh Node process in which one engine starts one model.
import { modelStart, type EngineName } from './first-result.ts';
import { NODE_PLATFORM } from './node.ts';

const [name, path] = process.argv.slice(2);
console.log(JSON.stringify(await modelStart(name as EngineName, path, NODE_PLATFORM)));
