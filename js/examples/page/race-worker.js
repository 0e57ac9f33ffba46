/* global self */
// A classic worker, since LiteRT.js loads itself with importScripts, which a module may not call.
self.onmessage = async (
  /** @type {MessageEvent<import('../../../bench/calls.ts').Request>} */ { data },
) => {
  try {
    /** @type {typeof import('../../../bench/page.ts')} */
    const { performHere } = await import(new URL('bench.js', self.location.href).href);
    self.postMessage(await performHere(data, (reported) => self.postMessage({ reported })));
  } catch (error) {
    self.postMessage({ failure: String(error) });
  }
};
