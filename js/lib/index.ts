/// <reference lib="esnext.disposable" preserve="true" />
export { supportedBuilds } from './loading/builds.ts';
export { load } from './loading/load.ts';
export type * from './types.ts';
