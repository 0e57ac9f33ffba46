/** Attention and RotaryEmbedding, spelt out. */
import type { GraphValue } from '../../../plans/graph.ts';
import { checkRank, type Call } from '../call.ts';
import type { Operator, Operators } from '../node.ts';

const [QUERY, KEY, VALUE, MASK, PAST_KEY, PAST_VALUE, KEY_LENGTHS] = [0, 1, 2, 3, 4, 5, 6];

/** Swaps the heads and the sequence. */
const SWAP = [0, 2, 1, 3];

/** Gives [batch, heads, sequence, size], from that or from [batch, sequence, heads * size]. */
function splitHeads(call: Call, x: GraphValue, heads: number): GraphValue {
  const [batch, length, width] = checkRank('an input', x, 3, 4);
  if (x.shape.length === 4) return x;
  return call.transpose(call.reshape(x, [batch, length, heads, width / heads]), SWAP);
}

/** The reverse, for a result whose input had three axes. */
function joinHeads(call: Call, y: GraphValue): GraphValue {
  const [batch, heads, length, size] = y.shape;
  if (call.unwidened(0).shape.length === 4) return y;
  return call.reshape(call.transpose(y, SWAP), [batch, length, heads * size]);
}

/** Heads of `a` that share one of `b` are stacked, so that `b` need not be repeated. */
function multiplyHeads(call: Call, a: GraphValue, b: GraphValue): GraphValue {
  const [[batch, heads, rows, size], [, groups, , columns]] = [a.shape, b.shape];
  if (heads % groups !== 0) throw new RangeError(`${heads} heads cannot share ${groups}`);
  const stacked = call.reshape(a, [batch, groups, (heads / groups) * rows, size]);
  return call.reshape(call.map('matmul', stacked, b), [batch, heads, rows, columns]);
}

/** What is added to the scores: 0 for a key that a query may see, and otherwise -Infinity. */
function masksOf(
  call: Call,
  [, , queries, keys]: readonly number[],
  firstHidden?: number,
): GraphValue[] {
  const hiding = (isSeen: GraphValue) =>
    call.map('where', isSeen, call.graph.scalar(0), call.graph.scalar(-Infinity));
  const masks = [];
  const given = call.optional(MASK);
  if (given) {
    const mask = given.dtype === 'bool' ? hiding(given) : call.cast(given, 'float32');
    const after = mask.shape.map((size, axis) =>
      axis === mask.shape.length - 1 ? keys - size : 0,
    );
    masks.push(after.some(Boolean) ? call.apply('pad', [mask], { after, alpha: -Infinity }) : mask);
  }
  if (firstHidden !== undefined) {
    const all = call.apply('expand', [-Infinity], { shape: [queries, keys] });
    masks.push(call.apply('triangular', [all], { upper: true, count: firstHidden }));
  }
  const lengths = call.optional(KEY_LENGTHS);
  if (lengths) {
    const places = call.apply('range', [call.graph.scalar(0, lengths.dtype), 1], { count: keys });
    masks.push(hiding(call.map('less', places, call.reshape(lengths, [-1, 1, 1, 1]))));
  }
  return masks;
}

const attention: Operator = (node) => {
  node.ignore('softmax_precision');
  const [queryHeads, keyHeads] = [node.int('q_num_heads', 0), node.int('kv_num_heads', 0)];
  const [isCausal, cap] = [node.flag('is_causal'), node.float('softcap', 0)];
  const scale = node.has('scale') ? node.float('scale') : undefined;
  const shownStage = node.int('qk_matmul_output_mode', 0);
  return (call) => {
    const withPast = (position: number, past: number) => {
      const x = splitHeads(call, call.value(position), keyHeads);
      return call.has(past) ? call.apply('concat', [call.value(past), x], { axis: 2 }) : x;
    };
    const query = splitHeads(call, call.value(QUERY), queryHeads);
    const [key, value] = [withPast(KEY, PAST_KEY), withPast(VALUE, PAST_VALUE)];
    const pastLength = call.has(PAST_KEY) ? call.unwidened(PAST_KEY).shape[2] : 0;

    const scaled = call.scale(query, scale ?? query.shape[3] ** -0.5);
    const scores = multiplyHeads(call, scaled, call.transpose(key, [0, 1, 3, 2]));
    const capped =
      cap > 0 ? call.scale(call.map('tanh', call.map('div', scores, cap)), cap) : scores;
    const masks = masksOf(call, scores.shape, isCausal ? pastLength + 1 : undefined);
    const masked = masks.reduce((sum, mask) => call.map('add', sum, mask), capped);
    const weights = call.apply('softmax', [masked], { axis: -1, beta: 1 });
    const shown = [scores, capped, masked, weights].at(shownStage);
    return [joinHeads(call, multiplyHeads(call, weights, value)), key, value, shown];
  };
};

const rotaryEmbedding: Operator = (node) => {
  const [heads, rotated] = [node.int('num_heads', 0), node.int('rotary_embedding_dim', 0)];
  const isInterleaved = node.flag('interleaved');
  return (call) => {
    const x = splitHeads(call, call.value(0), heads);
    const [outer, size] = [x.shape.slice(0, 3), x.shape[3]];
    const width = rotated || size;
    // A pair's two members lie along this axis, which is next to the one that counts the pairs.
    const [axis, split] = isInterleaved ? [4, [width / 2, 2]] : [3, [2, width / 2]];
    const pairs = call.reshape(call.slice(x, 3, 0, width), [...outer, ...split]);
    const [real, imaginary] = [0, 1].map((member) => call.slice(pairs, axis, member, 1));
    const [cos, sin] = [1, 2].map((position) => {
      const cache = call.value(position);
      const table = call.has(3) ? call.apply('gather', [cache, call.value(3)], { axis: 0 }) : cache;
      const [batch, length] = checkRank('a cache', table, 3);
      return call.reshape(table, [batch, 1, length, ...real.shape.slice(3)]);
    });
    const turned = [
      call.map('sub', call.map('mul', real, cos), call.map('mul', imaginary, sin)),
      call.map('add', call.map('mul', real, sin), call.map('mul', imaginary, cos)),
    ];
    const front = call.reshape(call.apply('concat', turned, { axis }), [...outer, width]);
    const rest = call.slice(x, 3, width, size - width);
    return joinHeads(call, width < size ? call.apply('concat', [front, rest], { axis: 3 }) : front);
  };
};

export const ATTENTION: Operators = { Attention: attention, RotaryEmbedding: rotaryEmbedding };
