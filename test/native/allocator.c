#include "allocator.h"
#include "base/memory.h"
#include "check.h"

#include <stdlib.h>
#include <string.h>

_Thread_local allocation_counts allocations;

static _Thread_local struct {
  const void *memory;
  uint64_t bytes;
} watched[16];

static void watch(const void *memory, uint64_t bytes) {
  size_t place = 0;
  while (place < COUNT_OF(watched) && watched[place].memory) place++;
  CHECK(place < COUNT_OF(watched), "there are too many large blocks to watch");
  watched[place].memory = memory;
  watched[place].bytes = bytes;
  allocations.watched_bytes += bytes;
  if (allocations.watched_bytes > allocations.most_watched_bytes)
    allocations.most_watched_bytes = allocations.watched_bytes;
}

/* Exactly the bytes asked for, so that ASan sees any overrun, and all of them NaN. */
void *lw_allocate(uint64_t bytes) {
  void *memory;
  if (allocations.made + 1 == allocations.refused ||
      posix_memalign(&memory, LW_CACHE_LINE, bytes > 0 ? (size_t)bytes : 1) != 0)
    return NULL;
  allocations.made++;
  if (allocations.least_watched > 0 && bytes >= allocations.least_watched) watch(memory, bytes);
  return memset(memory, 0xFF, (size_t)bytes);
}

void lw_release(void *memory) {
  allocations.released += memory != NULL;
  for (size_t i = 0; memory && allocations.least_watched > 0 && i < COUNT_OF(watched); i++) {
    if (watched[i].memory != memory) continue;
    watched[i].memory = NULL;
    allocations.watched_bytes -= watched[i].bytes;
  }
  free(memory);
}
