/* The operations that the compiler's own vector types give on every instruction set. */
#include <string.h>

typedef float float_lanes __attribute__((vector_size(4 * LANES)));
typedef uint32_t word_lanes __attribute__((vector_size(4 * LANES)));
typedef int32_t signed_lanes __attribute__((vector_size(4 * LANES)));
typedef int16_t half_pairs __attribute__((vector_size(4 * LANES)));
typedef uint16_t unsigned_half_pairs __attribute__((vector_size(4 * LANES)));

INLINE vec from_bits(word_lanes bits) {
  vec value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

INLINE word_lanes to_bits(vec value) {
  word_lanes bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

INLINE vec vec_add(vec a, vec b) { return a + b; }
INLINE vec vec_sub(vec a, vec b) { return a - b; }
INLINE vec vec_mul(vec a, vec b) { return a * b; }
INLINE vec vec_div(vec a, vec b) { return a / b; }
INLINE float vec_first(vec a) { return ((float_lanes)to_bits(a))[0]; }

/* Zero where `a` is subnormal. */
INLINE vec vec_flush(vec a) {
  return from_bits(to_bits(a) & (word_lanes)((to_bits(a) & 0x7F800000) != 0));
}

/* Each lane as two halves, turned into integers in the same order. Flipping the magnitude of the
 * negative ones leaves their 1023 NaNs lowest, and the subtraction wraps those round to the top. */
INLINE unsigned_half_pairs flip_negatives(unsigned_half_pairs halves) {
  return halves ^ ((unsigned_half_pairs)((half_pairs)halves >> 15) >> 1);
}

INLINE vec vec_half_ranks(vec halves) {
  return from_bits((word_lanes)(flip_negatives((unsigned_half_pairs)to_bits(halves)) - 1023));
}

INLINE vec vec_ranked_halves(vec ranks) {
  return from_bits((word_lanes)flip_negatives((unsigned_half_pairs)to_bits(ranks) + 1023));
}

INLINE vec vec_max_rank(vec a, vec b) {
  const half_pairs left = (half_pairs)to_bits(a), right = (half_pairs)to_bits(b),
                   is_left = left > right;
  return from_bits((word_lanes)((left & is_left) | (right & ~is_left)));
}

#ifndef CONVERTS_HALVES
#include "simd/soft_half.h"
#endif
