/* The operators in float64, straight from their definitions, and the documented error bounds. */
#ifndef REFERENCE_H
#define REFERENCE_H

#include "job.h"

/* One output before its clamp, and the sum of the magnitudes that went into it. Winograd's error
 * is a share of `reach`: |bias| + the window's largest |x| times the sum of the filter's |w|. */
typedef struct {
  double value, magnitude, reach;
  bool has_only_zeros; /* in its window */
} exact;

/* Every output, in the job's layout. The caller frees them. */
exact *reference(const job *work);

/* Exits at the first output that is out of bounds. `adds_halves` says that the plan asked for half
 * arithmetic on a processor that has it. `who` names the instruction set or device. */
void check_output(const job *work, const exact *expected, void *output, bool adds_halves,
                  const char *who);

/* The same for the output of a plan with these options, which under 'auto' is held to the bound of
 * the algorithm that it chose: Winograd's only if forcing Winograd gives the same bits. */
void check_as_chosen(const job *work, const exact *expected, void *output,
                     const lw_plan_options *options, const char *who);

#endif
