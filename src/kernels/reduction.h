/* What the pooling kernels share: how two cells combine. */
#ifndef LW_REDUCTION_H
#define LW_REDUCTION_H

#include "kernels/isa.h"

#include <math.h>

/* Where the quick maximum can drop a NaN, kernels also fold the inputs into a witness, which any
 * NaN turns into NaN, and they turn to the slower exact maximum only then. */
typedef enum { QUICK_MAX, EXACT_MAX, SUM, HALF_MAX } reduction;

/* Rounding errors grow with the length of a running sum, so none has more terms than this. */
enum { LONGEST_SUM = 512 };

INLINE vec combine(reduction how, vec a, vec b) {
  vec result = how == HALF_MAX    ? vec_max_rank(a, b)
               : how == SUM       ? vec_add(a, b)
               : how == QUICK_MAX ? vec_max_quick(a, b)
                                  : vec_max(a, b);
  KEEP_ORDER(result);
  return result;
}

INLINE float identity(reduction how) { return how == SUM ? 0 : -INFINITY; }

INLINE reduction first_try(const lw_block *block) {
  return block->pooling == LW_MAXIMUM             ? QUICK_MAX
         : block->pooling == LW_MAXIMUM_OF_HALVES ? HALF_MAX
                                                  : SUM;
}

/* How many cells along one axis an output's average counts. */
static inline float divisor(const lw_block *block, int along, int32_t output) {
  if (block->pooling == LW_SUM) return 1;
  return (float)lw_averaged_cells(&block->axis[along], output,
                                  block->pooling == LW_AVERAGE_WITH_PADDING);
}

INLINE bool needs_witness(reduction how) { return how == QUICK_MAX && !QUICK_MAX_KEEPS_NAN; }

/* One operation takes in two cells, on units that the maximum does not use. */
INLINE void witness_two(vec *witness, vec a, vec b) {
  *witness = vec_madd(a, b, *witness);
  KEEP_ORDER(*witness);
}

/* Where there is no room for a vector, a `single` float stands in for one. */
INLINE vec load_cells(reduction how, bool single, const float *from) {
  if (how == HALF_MAX) return vec_half_ranks(vec_load(from));
  return single ? vec_splat(*from) : vec_load(from);
}

/* What is stored for a result. */
INLINE vec finish(reduction how, vec result, vec scale) {
  return how == SUM ? vec_mul(result, scale) : how == HALF_MAX ? vec_ranked_halves(result) : result;
}

#endif
