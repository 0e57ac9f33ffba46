#include "cpu/index/heap.h"

#include <stdbool.h>

static bool is_less(const lw_heap_entry *a, const lw_heap_entry *b) {
  return a->key == b->key ? a->index < b->index : a->key < b->key;
}

void lw_sift(lw_heap_entry *heap, int32_t count, int32_t at) {
  const lw_heap_entry moving = heap[at];
  for (int32_t child; (child = 2 * at + 1) < count; at = child) {
    if (child + 1 < count) child += is_less(&heap[child + 1], &heap[child]);
    if (!is_less(&heap[child], &moving)) break;
    heap[at] = heap[child];
  }
  heap[at] = moving;
}

void lw_make_heap(lw_heap_entry *heap, int32_t count) {
  for (int32_t at = count / 2 - 1; at >= 0; at--) lw_sift(heap, count, at);
}

int32_t lw_take_least(lw_heap_entry *heap, int32_t count) {
  const int32_t least = heap->index;
  *heap = heap[count - 1];
  lw_sift(heap, count - 1, 0);
  return least;
}
