import { once } from 'node:events';
import { createServer } from 'node:http';
import sirv from 'sirv';

/** The headers that give a page shared memory and a fine clock. */
export const ISOLATED = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

/**
 * Serves a folder, by default on a free port that only this machine can reach.
 * @param {string} folder
 * @param {{ headers?: Record<string, string>, host?: string, port?: number }} [options]
 */
export async function serve(folder, { headers = {}, host = '127.0.0.1', port = 0 } = {}) {
  const files = sirv(folder, { dev: true });
  /** @type {string[]} The path of every request so far. */
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(String(request.url));
    files(request, response.setHeaders(new Map(Object.entries(headers))));
  });
  await once(server.listen(port, host), 'listening');
  const address = /** @type {import('node:net').AddressInfo} */ (server.address());
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${address.port}/`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}
