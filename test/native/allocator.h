/* Takes the place of the static library's allocator, to count, spoil and refuse its memory. */
#ifndef ALLOCATOR_H
#define ALLOCATOR_H

#include <stdint.h>

/* Of the calling thread. */
typedef struct {
  long made, released;
  long refused;           /* the allocation fails that would bring `made` to this */
  uint64_t least_watched; /* unless it is 0, blocks of this size or more are added up below */
  uint64_t watched_bytes, most_watched_bytes;
} allocation_counts;

extern _Thread_local allocation_counts allocations;

#endif
