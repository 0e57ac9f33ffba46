/* The library's allocator for fuzzing: small, able to fail on request, and full of rubbish. */
#ifndef HEAP_H
#define HEAP_H

#include <stdint.h>

enum { LARGEST_BLOCK = 16 << 20 };

extern struct heap {
  int32_t asked, live;
  int32_t refused;    /* the value of `asked` at which to fail, or 0 */
  uint64_t too_large; /* the latest request that was past the heap's size */
  uint8_t fill;       /* of new memory */
} heap;

#endif
