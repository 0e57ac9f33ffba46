/* Seeded numbers that are the same on every platform. */
#ifndef RANDOM_H
#define RANDOM_H

#include <stdint.h>

static inline uint32_t random_word(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)((*state ^ *state >> 29) * 0xBF58476D1CE4E5B9U >> 32);
}

/* Both ends are included. */
static inline int32_t random_between(uint64_t *state, int32_t least, int32_t most) {
  return least + (int32_t)(random_word(state) % (uint32_t)(most - least + 1));
}

/* From -1 to 1. */
static inline float random_unit(uint64_t *state) {
  return (float)random_word(state) * 0x1p-31F - 1;
}

#endif
