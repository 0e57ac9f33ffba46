export async function readWasm(url: URL | string): Promise<ArrayBuffer | Uint8Array> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  // Servers of single-page apps answer so for a file that they do not have.
  if (response.headers.get('content-type')?.startsWith('text/html')) {
    throw new Error('the server answered with a web page');
  }
  return response.arrayBuffer();
}
