import type { PeerLoaders } from './peers/loaders.ts';

/** What a measurement needs from the process or page in which it runs. */
export interface Platform {
  peers: PeerLoaders;
  /** The file of a dist/ folder that exports `load` here. */
  libraryFile: string;
  /** Takes what the host's `locate` gave. */
  read(url: string): Promise<Uint8Array>;
  /** The most memory that the process has held so far, where that can be known. */
  peakBytes?(): number;
}

/** Hands on a result as soon as it is known. A page has to wait for it to reach the terminal. */
export type Report<Result> = (result: Result) => void | Promise<void>;
