// The fresh Node process in which one engine's start-up is timed.
import { firstResult, type Contender } from './first-result.ts';
import { NODE_PEERS } from './peers/node.ts';

console.log(JSON.stringify(await firstResult(process.argv[2] as Contender, NODE_PEERS)));
