/* All memory comes from here. Each platform supplies the two functions. */
#ifndef LW_MEMORY_H
#define LW_MEMORY_H

#include <stdint.h>

enum { LW_CACHE_LINE = 64 };

static inline uint64_t lw_whole_lines(uint64_t bytes) {
  return (bytes + LW_CACHE_LINE - 1) / LW_CACHE_LINE * LW_CACHE_LINE;
}

/* Starts on a cache line, so that whole vectors straddle none. NULL if it cannot be had. */
void *lw_allocate(uint64_t bytes);

/* Accepts NULL. */
void lw_release(void *memory);

#endif
