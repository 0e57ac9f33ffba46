/* An assertion that stays in release builds, and says what was being checked. */
#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition, ...)                                                                      \
  do {                                                                                             \
    if (condition) break;                                                                          \
    fprintf(stderr, "%s:%d: ", __FILE__, __LINE__);                                                \
    fprintf(stderr, __VA_ARGS__);                                                                  \
    fputc('\n', stderr);                                                                           \
    exit(EXIT_FAILURE);                                                                            \
  } while (0)

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline void *zeroed(size_t count, size_t size) {
  void *memory = calloc(count, size);
  CHECK(memory, "out of memory");
  return memory;
}

#endif
