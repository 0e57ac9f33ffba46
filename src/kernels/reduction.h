/* What the pooling kernels share: how two cells combine. */
#ifndef LW_REDUCTION_H
#define LW_REDUCTION_H

#include "kernels/isa.h"

/* Where the quick maximum can drop a NaN, kernels also fold the inputs into a witness, which any
 * NaN turns into NaN, and they turn to the slower exact maximum only then. */
typedef enum { QUICK_MAX, EXACT_MAX, SUM } reduction;

INLINE vec combine(reduction how, vec a, vec b) {
  vec result = how == SUM ? vec_add(a, b) : how == QUICK_MAX ? vec_max_quick(a, b) : vec_max(a, b);
  KEEP_ORDER(result);
  return result;
}

INLINE bool needs_witness(reduction how) { return how == QUICK_MAX && !QUICK_MAX_KEEPS_NAN; }

/* One operation takes in two cells, on units that the maximum does not use. */
INLINE void witness_two(vec *witness, vec a, vec b) {
  *witness = vec_madd(a, b, *witness);
  KEEP_ORDER(*witness);
}

/* Where there is no room for a vector, a `single` float stands in for one. */
INLINE vec load_cells(bool single, const float *from) {
  return single ? vec_splat(*from) : vec_load(from);
}

#endif
