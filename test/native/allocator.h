/* Takes the place of the static library's allocator, to count, spoil and refuse its memory. */
#ifndef ALLOCATOR_H
#define ALLOCATOR_H

/* Of the calling thread. */
typedef struct {
  long made, released;
  long refused; /* the allocation fails that would bring `made` to this */
} allocation_counts;

extern _Thread_local allocation_counts allocations;

#endif
