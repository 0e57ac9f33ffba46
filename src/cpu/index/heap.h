/* A binary heap with its least entry first. */
#ifndef LW_HEAP_H
#define LW_HEAP_H

#include <stdint.h>

/* Ordered by key, and then by index. */
typedef struct {
  int64_t key;
  int32_t index;
} lw_heap_entry;

void lw_make_heap(lw_heap_entry *heap, int32_t count);

/* Moves down an entry that has grown. */
void lw_sift(lw_heap_entry *heap, int32_t count, int32_t at);

/* Removes the least of `count` entries, and gives its index. */
int32_t lw_take_least(lw_heap_entry *heap, int32_t count);

#endif
