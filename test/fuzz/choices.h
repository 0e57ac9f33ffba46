/* Turns a fuzzer's bytes into arguments. Most are valid and small, so that most graphs run. */
#ifndef CHOICES_H
#define CHOICES_H

#include "lanewise.h"
#include "random.h"

typedef struct {
  const uint8_t *next, *end;
  uint64_t seed; /* of what follows the end, so that a short input is a whole graph too */
} choices;

static inline int32_t below(choices *from, int32_t count) {
  return (from->next < from->end ? *from->next++ : (uint8_t)random_word(&from->seed)) % count;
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
  return one_in(from, 256) ? edge(from) : likely;
}

/* A size from `least`, usually one of the first `few`. */
static inline int32_t amount(choices *from, int32_t least, int32_t few) {
  const int32_t kind = below(from, 128);
  return kind < 116   ? least + below(from, few)
         : kind < 126 ? least + below(from, 8 * few)
                      : edge(from);
}

/* Wraps round, as edges make it do. */
static inline int32_t times(int32_t a, int32_t b) { return (int32_t)((uint32_t)a * (uint32_t)b); }

/* One of an enum's first `count`, or rarely none of them. */
#define CHOICE(type, from, count) ((type)mostly(from, below(from, count)))

#endif
