/** Where an engine lacks Symbol.dispose, transpilers of `using` look for this registered symbol. */
export const DISPOSE: typeof Symbol.dispose = (Reflect.get(Symbol as object, 'dispose') ??
  Symbol.for('Symbol.dispose')) as typeof Symbol.dispose;
