/* Many small records that are all freed together, and lists of pointers that grow. */
#ifndef LW_PILE_H
#define LW_PILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Empty when zeroed. */
typedef struct {
  struct lw_pile_chunk *newest;
  size_t used, room; /* of the newest chunk */
} lw_pile;

/* Zeroed bytes that never move, or NULL if memory is short. */
void *lw_pile_take(lw_pile *pile, size_t bytes);
void lw_pile_release(lw_pile *pile);

/* Empty when zeroed. */
typedef struct {
  void **items;
  int32_t count, room;
} lw_pointers;

/* False if memory is short. */
bool lw_append(lw_pointers *list, const void *item);
void lw_pointers_release(lw_pointers *list);

#endif
