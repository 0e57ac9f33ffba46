/**
 * No engine shows its memory, so this watches every one that a module imports or exports from now
 * on. It gives a function that adds up their bytes.
 */
export function watchMemories(): () => number {
  const memories = new Set<WebAssembly.Memory>();
  type Made = WebAssembly.Instance | WebAssembly.WebAssemblyInstantiatedSource;
  for (const name of ['instantiate', 'instantiateStreaming'] as const) {
    const instantiate = WebAssembly[name] as (...given: unknown[]) => Promise<Made>;
    Reflect.set(WebAssembly, name, async (...given: unknown[]) => {
      const made = await instantiate(...given);
      const { exports } = 'instance' in made ? made.instance : made;
      const imports = Object.values((given[1] as WebAssembly.Imports | undefined) ?? {});
      for (const each of [exports, ...imports].flatMap(Object.values<unknown>)) {
        if (each instanceof WebAssembly.Memory) memories.add(each);
      }
      return made;
    });
  }
  return () => {
    if (memories.size === 0) throw new Error("the engine's memory was not found");
    return [...memories].reduce((sum, { buffer }) => sum + buffer.byteLength, 0);
  };
}
