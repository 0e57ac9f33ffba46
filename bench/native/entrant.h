/* One library, set up to run one NHWC layer with an OHWI filter. A process times a single layer,
 * so nothing is freed. */
#ifndef ENTRANT_H
#define ENTRANT_H

#include "check.h"
#include "job.h"

#include <string.h>

typedef struct {
  const char *name;
  void (*run)(void *state);
  void *state;
  const float *result; /* of a first run, as NHWC */
} entrant;

/* Each adds an entrant for every layout that might be its best, and returns the list's new end. */
entrant *enter_onednn(const job *work, entrant *next);
entrant *enter_xnnpack(const job *work, entrant *next);

/* On a cache line, and with the spare bytes that XNNPACK reads. `source` may be NULL. */
static inline float *aligned_floats(const void *source, size_t count) {
  float *floats = aligned_alloc(64, (count / 16 + 2) * 64);
  CHECK(floats, "out of memory");
  return source ? memcpy(floats, source, count * sizeof(float)) : floats;
}

#endif
