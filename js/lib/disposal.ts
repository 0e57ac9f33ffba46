/** Where an engine lacks Symbol.dispose, transpilers of `using` look for this registered symbol. */
export const DISPOSE: typeof Symbol.dispose = (
  'dispose' in Symbol ? Symbol.dispose : Symbol.for('Symbol.dispose')
) as typeof Symbol.dispose;
