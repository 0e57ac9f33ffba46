import type { Job } from './timing.ts';

const PAGE_FLOATS = 1024;

/** A job that copies `length` floats. */
export function copyJob(length: number): Job {
  // memcpy is several times slower on some processors when its two sides are a few bytes from a
  // whole number of pages apart, which is where an allocator tends to put two arrays.
  const distance = (Math.ceil(length / PAGE_FLOATS) + 0.5) * PAGE_FLOATS;
  const memory = new Float32Array(distance + length).fill(1);
  return () => memory.copyWithin(distance, 0, length);
}
