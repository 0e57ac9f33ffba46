#include "base/memory.h"

#include <stdlib.h>

void *lw_allocate(uint64_t bytes) {
  void *memory;
  const uint64_t size = lw_whole_lines(bytes > 0 ? bytes : 1);
  return size == (size_t)size && posix_memalign(&memory, LW_CACHE_LINE, (size_t)size) == 0 ? memory
                                                                                           : NULL;
}

void lw_release(void *memory) { free(memory); }
