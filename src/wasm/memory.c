/* The module's allocator, which counts what is in use. Each block's size sits just before it. */
#include "ops/memory.h"
#include "wasm/export.h"

#include <emscripten/emscripten.h>
#include <stdlib.h>

static size_t bytes_in_use;

void *lw_allocate(uint64_t bytes) {
  const uint64_t size = lw_whole_lines(bytes) + LW_CACHE_LINE;
  size_t *head = size <= SIZE_MAX ? aligned_alloc(LW_CACHE_LINE, (size_t)size) : NULL;
  if (!head) return NULL;
  bytes_in_use += *head = (size_t)size;
  return (char *)head + LW_CACHE_LINE;
}

void lw_release(void *memory) {
  if (!memory) return;
  size_t *head = (size_t *)((char *)memory - LW_CACHE_LINE);
  bytes_in_use -= *head;
  free(head);
}

void *EXPORT(allocate)(size_t bytes) { return lw_allocate(bytes); }

void EXPORT(release)(void *memory) { lw_release(memory); }

size_t EXPORT(bytesInUse)(void) { return bytes_in_use; }

/* A standalone module would import this; JavaScript notices growth by itself. */
void emscripten_notify_memory_growth(size_t memory_index) { (void)memory_index; }
