import type * as Library from 'lanewise';
import type { Platform } from './platform.ts';

/** A build of lanewise, this one or an earlier one, by the URL of its dist/ folder. */
export async function loadFrom(
  platform: Platform,
  dist: string,
  options?: Library.LoadOptions,
): Promise<Library.Lanewise> {
  const { load } = (await import(`${dist}/${platform.libraryFile}`)) as typeof Library;
  return load(options);
}
