import { parseLayer } from './layer.ts';
import { MODES } from './modes.ts';
import { compile } from './ours.ts';
import { importWriters, type PeerName } from './peers/loaders.ts';
import type { Platform } from './platform.ts';
import { assertAgree, makeProblem, type Answer, type Problem } from './problem.ts';

export type Contender = 'lanewise' | PeerName;

export const STARTUP_LAYER = parseLayer({
  op: 'dwconv',
  from: 'MobileNetV2',
  h: 56,
  w: 56,
  c: 144,
  k: 3,
  s: 1,
});

export interface FirstResult {
  milliseconds: number;
  /** What a page fetched meanwhile. */
  urls: string[];
}

async function ourAnswer(problem: Problem): Promise<Answer> {
  const { load } = await import('lanewise');
  const [{ data }] = compile(await load(), problem, MODES.run).run(problem.input.nhwc.data);
  return { name: 'lanewise', layout: 'nhwc', data: data as Answer['data'] };
}

/** Times one engine from its import to its first result. */
export async function firstResult(platform: Platform, name: Contender): Promise<FirstResult> {
  const problem = makeProblem(STARTUP_LAYER);
  await importWriters();
  // Writing its model does not count against a peer.
  let writing = 0;
  async function answerOf(peerName: PeerName): Promise<Answer> {
    const peer = await platform.peers[peerName]();
    const before = performance.now();
    const setUp = peer.prepare(problem);
    writing = performance.now() - before;
    return { name: peer.name, layout: peer.layout, data: await (await setUp()).call() };
  }

  const start = performance.now();
  const answer = await (name === 'lanewise' ? ourAnswer(problem) : answerOf(name));
  const milliseconds = performance.now() - start - writing;
  const fetched = performance.getEntriesByType('resource').filter((it) => it.startTime >= start);
  if (name !== 'lanewise') assertAgree(problem, await ourAnswer(problem), answer);
  return { milliseconds, urls: fetched.map((entry) => entry.name) };
}
