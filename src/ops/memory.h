/* All memory comes from here, and goes back through free(). */
#ifndef LW_MEMORY_H
#define LW_MEMORY_H

#include <stdint.h>
#include <stdlib.h>

enum { LW_CACHE_LINE = 64 };

static inline uint64_t lw_whole_lines(uint64_t bytes) {
  return (bytes + LW_CACHE_LINE - 1) / LW_CACHE_LINE * LW_CACHE_LINE;
}

/* Starts on a cache line, so that whole vectors straddle none. NULL if it cannot be had. */
static inline void *lw_allocate(uint64_t bytes) {
  const uint64_t rounded = lw_whole_lines(bytes == 0 ? 1 : bytes);
  return rounded == (size_t)rounded ? aligned_alloc(LW_CACHE_LINE, (size_t)rounded) : NULL;
}

#endif
