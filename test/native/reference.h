/* The operators in float64, straight from their definitions, and the documented error bounds. */
#ifndef REFERENCE_H
#define REFERENCE_H

#include "job.h"

/* One output before its clamp, and the sum of the magnitudes that went into it. */
typedef struct {
  double value, magnitude;
} exact;

/* Every output, in the job's layout. The caller frees them. */
exact *reference(const job *work);

/* Exits at the first output that is out of bounds. `adds_halves` says that the plan asked for half
 * arithmetic on a processor that has it. `who` names the instruction set or device. */
void check_output(const job *work, const exact *expected, void *output, bool adds_halves,
                  const char *who);

#endif
