#include "base/pile.h"
#include "base/memory.h"

#include <string.h>

enum { FIRST_CHUNK = 2 << 10, LARGEST_CHUNK = 64 << 10, FIRST_ROOM = 16 };

struct lw_pile_chunk {
  struct lw_pile_chunk *older;
  uint64_t words[];
};

void *lw_pile_take(lw_pile *pile, size_t bytes) {
  bytes = (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
  if (!pile->newest || bytes > pile->room - pile->used) {
    size_t room = pile->room < LARGEST_CHUNK ? pile->room + FIRST_CHUNK : LARGEST_CHUNK;
    if (room < bytes) room = bytes;
    struct lw_pile_chunk *chunk = lw_allocate((uint64_t)sizeof *chunk + room);
    if (!chunk) return NULL;
    chunk->older = pile->newest;
    *pile = (lw_pile){chunk, 0, room};
  }
  char *record = (char *)pile->newest->words + pile->used;
  pile->used += bytes;
  return memset(record, 0, bytes);
}

void lw_pile_release(lw_pile *pile) {
  for (struct lw_pile_chunk *chunk = pile->newest, *older; chunk; chunk = older) {
    older = chunk->older;
    lw_release(chunk);
  }
  *pile = (lw_pile){0};
}

bool lw_append(lw_pointers *list, const void *item) {
  if (list->count == list->room) {
    const int32_t room = list->room ? 2 * list->room : FIRST_ROOM;
    void **items = (void **)lw_allocate((uint64_t)room * sizeof *items);
    if (!items) return false;
    if (list->items)
      memcpy((void *)items, (void *)list->items, (size_t)list->count * sizeof *items);
    lw_release((void *)list->items);
    list->items = items;
    list->room = room;
  }
  list->items[list->count++] = (void *)item;
  return true;
}

void lw_pointers_release(lw_pointers *list) {
  lw_release((void *)list->items);
  *list = (lw_pointers){0};
}
