/// <reference lib="esnext.disposable" preserve="true" />
export { supportedBuilds } from './builds.ts';
export { load } from './load.ts';
export type * from './types.ts';
