/** A build's module in base64. js/scripts/wasm.js writes these files into dist/. */
declare module '*.base64.js' {
  const text: string;
  export default text;
}

interface ImportMeta {
  /** What Vite and Turbopack fill in as they build. */
  readonly env?: { PROD?: boolean; SSR?: boolean };
}
