#include "heap.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

struct heap heap;

void *lw_allocate(uint64_t bytes) {
  void *memory;
  if (++heap.asked == heap.refused) return NULL;
  if (bytes > LARGEST_BLOCK) {
    heap.too_large = bytes;
    return NULL;
  }
  if (posix_memalign(&memory, LW_CACHE_LINE, (size_t)bytes) != 0) abort();
  heap.live++;
  return memset(memory, heap.fill, (size_t)bytes);
}

void lw_release(void *memory) {
  heap.live -= memory != NULL;
  free(memory);
}
