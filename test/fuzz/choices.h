/* Turns a fuzzer's bytes into arguments. Most are valid and small, so that most graphs run. */
#ifndef CHOICES_H
#define CHOICES_H

#include "lanewise.h"

typedef struct {
  const uint8_t *next, *end; /* zeros follow the end */
} choices;

static inline int32_t below(choices *from, int32_t count) {
  return from->next < from->end ? *from->next++ % count : 0;
}

static inline bool one_in(choices *from, int32_t count) { return below(from, count) == count - 1; }

/* Next to a power of two up to 2^32, either sign, or the square or cube root of a large one. */
static inline int32_t edge(choices *from) {
  static const int32_t roots[] = {812, 1290, 1625, 23170, 46340, 0, 0, -1};
  const int32_t choice = below(from, 48);
  const uint32_t base = choice < 32   ? 1U << choice
                        : choice < 40 ? (uint32_t)roots[choice % 8]
                                      : 1U << (27 + choice % 3);
  return (int32_t)(base + (uint32_t)below(from, 3) - 1U);
}

/* `likely`, but for the odd edge. */
static inline int32_t mostly(choices *from, int32_t likely) {
  return one_in(from, 128) ? edge(from) : likely;
}

/* A size from `least`, usually one of the first `few`. */
static inline int32_t amount(choices *from, int32_t least, int32_t few) {
  const int32_t kind = below(from, 64);
  return kind < 52   ? least + below(from, few)
         : kind < 61 ? least + below(from, 8 * few)
                     : edge(from);
}

/* One of an enum's first `count`, or rarely none of them. */
#define CHOICE(type, from, count) ((type)mostly(from, below(from, count)))

#endif
