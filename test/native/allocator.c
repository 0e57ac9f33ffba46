#include "allocator.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

_Thread_local allocation_counts allocations;

/* Exactly the bytes asked for, so that ASan sees any overrun, and all of them NaN. */
void *lw_allocate(uint64_t bytes) {
  void *memory;
  if (allocations.made + 1 == allocations.refused ||
      posix_memalign(&memory, LW_CACHE_LINE, bytes > 0 ? (size_t)bytes : 1) != 0)
    return NULL;
  allocations.made++;
  return memset(memory, 0xFF, (size_t)bytes);
}

void lw_release(void *memory) {
  allocations.released += memory != NULL;
  free(memory);
}
