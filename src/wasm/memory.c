/* The module's allocator. Emscripten's small one lets addresses wrap near 4 GiB, and grows memory
 * by a whole request even when most of that is free at the top. */
#include "base/memory.h"
#include "wasm/export.h"

#include <stdbool.h>
#include <stddef.h>

/* Takes the line before each block's data. No two free blocks are neighbours. */
typedef struct block block;
struct block {
  size_t size; /* with this line */
  block *below;
  block *next,
      **link; /* in a list of free blocks; `link` points at this one, or is NULL if it is used */
};

enum { PAGE = 1 << 16, LONGEST_SEARCH = 16, MOST_SPARE_PAGES = 256 };

extern char __heap_base; /* NOLINT(bugprone-reserved-identifier,cert-*): the linker defines it */

static block *free_lists[32]; /* by the leading zeros of their sizes */
static block *top;            /* all from here up is free, and in no list */
static size_t bytes_in_use;

static block *above(block *own) { return (block *)((char *)own + own->size); }

static void resize(block *own, size_t size) {
  own->size = size;
  above(own)->below = own;
}

static void enlist(block *own) {
  own->link = &free_lists[__builtin_clzl(own->size)];
  own->next = *own->link;
  if (own->next) own->next->link = &own->next;
  *own->link = own;
}

static void delist(block *own) {
  if (own->next) own->next->link = own->link;
  *own->link = own->next;
  own->link = NULL;
}

static block *take_free_block(size_t size) {
  for (int list = __builtin_clzl(size); list >= 0; list--) {
    block *own = free_lists[list];
    for (int tries = 0; own && tries < LONGEST_SEARCH; tries++, own = own->next) {
      if (own->size < size) continue;
      delist(own);
      const size_t spare = own->size - size;
      if (spare == 0) return own;
      resize(own, size);
      resize(above(own), spare);
      enlist(above(own));
      return own;
    }
  }
  return NULL;
}

static bool grow_by(size_t pages) { return __builtin_wasm_memory_grow(0, pages) != SIZE_MAX; }

/* Each growth can make V8 collect all of the app's garbage, so small ones are rounded up. */
static bool hold_pages(size_t pages) {
  const size_t held = __builtin_wasm_memory_size(0);
  const size_t step = held / 8 < MOST_SPARE_PAGES ? held / 8 : MOST_SPARE_PAGES;
  if (pages <= held) return true;
  return (pages - held < step && grow_by(step)) || grow_by(pages - held);
}

static block *take_top(size_t size) {
  if (!top) top = (block *)(&__heap_base + -(size_t)&__heap_base % LW_CACHE_LINE);
  if (!hold_pages((size_t)(((uint64_t)(size_t)top + size) / PAGE) + 1)) return NULL;
  block *own = top;
  own->link = NULL;
  resize(own, size);
  top = above(own);
  return own;
}

void *lw_allocate(uint64_t bytes) {
  const uint64_t size = lw_whole_lines(bytes) + LW_CACHE_LINE;
  if (size > SIZE_MAX) return NULL;
  block *own = take_free_block((size_t)size);
  if (!own) own = take_top((size_t)size);
  if (!own) return NULL;
  bytes_in_use += own->size;
  return (char *)own + LW_CACHE_LINE;
}

void lw_release(void *memory) {
  if (!memory) return;
  block *own = (block *)((char *)memory - LW_CACHE_LINE), *next = above(own);
  bytes_in_use -= own->size;
  if (own->below && own->below->link) {
    delist(own->below);
    resize(own->below, own->below->size + own->size);
    own = own->below;
  }
  if (next == top) {
    top = own;
    return;
  }
  if (next->link) {
    delist(next);
    resize(own, own->size + next->size);
  }
  enlist(own);
}

void *EXPORT(allocate)(size_t bytes) { return lw_allocate(bytes); }

void EXPORT(release)(void *memory) { lw_release(memory); }

size_t EXPORT(bytesInUse)(void) { return bytes_in_use; }
