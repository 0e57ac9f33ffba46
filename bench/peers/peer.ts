import type { Layer } from '../layer.ts';
import type { Floats, Layout, Problem } from '../problem.ts';
import type { Job } from '../timing.ts';

/** A layer set up inside a peer. */
export interface Session {
  /** Runs on data that is already inside the engine, as far as the engine allows. */
  resident: Job;
  /** Typed array in, typed array out. */
  call: () => Floats | Promise<Floats>;
  dispose: () => void | Promise<void>;
}

/** Another engine, in its fastest form. */
export interface Peer {
  name: string;
  layout: Layout;
  /** Fewer than were asked for, where the engine cannot have them. */
  threads: number;
  supports(layer: Layer): boolean;
  /** Writes the model file, which is not timed, and returns the set-up, which is. */
  prepare(problem: Problem): () => Session | Promise<Session>;
  /** The copies that the engine makes even in a resident run, to be taken off its time. */
  copies?(problem: Problem): Job;
}
