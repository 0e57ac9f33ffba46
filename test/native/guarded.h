/* Buffers beside a page that may not be touched, so that a stray access faults in any build. */
#ifndef GUARDED_H
#define GUARDED_H

#include <stddef.h>

typedef enum {
  ENDS_AT_GUARD,
  STARTS_AT_GUARD,
  TWO_BYTES_IN, /* the least alignment that halves may have */
} placement;

typedef struct {
  void *data, *mapping;
  size_t mapped;
} guarded;

/* A read-only copy of `source`, or if that is NULL, writable bytes that are huge as numbers. */
guarded guard(const void *source, size_t bytes, placement place);
void unguard(guarded buffer);

#endif
