/* The kernels of the instruction set being compiled. lw_kernels states their contracts. */
#ifndef LW_ISA_H
#define LW_ISA_H

#include "kernels/kernels.h"
#include "simd/simd.h"

void lw_depthwise(const lw_block *block);
void lw_maxpool(const lw_block *block);
void lw_interleave(const float *const *rows, size_t count, float *to, size_t step);
void lw_deinterleave(const float *from, size_t step, size_t count, float *const *rows);
void lw_repeat(const float *from, size_t count, size_t copies, float *to);
void lw_pack_vectors(const float *from, size_t step, size_t count, float *to);

/* Walks at least LANES elements by vectors, the last of which starts at `last` and may overlap the
 * one before: for (i = 0; i <= last; i = next_vector(i, last)). */
INLINE size_t next_vector(size_t index, size_t last) {
  const size_t next = index + LANES;
  return next > last && index < last ? last : next;
}

#endif
