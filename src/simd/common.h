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

/* Kernels convert two vectors at a time, with constants that they make before their loops. */
#ifdef CONVERTS_HALVES
typedef char half_constants;
INLINE half_constants make_half_constants(void) { return 0; }

INLINE void vec_load_halves(const half_constants *k, const uint16_t *first, const uint16_t *second,
                            vec values[2]) {
  (void)k;
  values[0] = vec_load_half(first);
  values[1] = vec_load_half(second);
}

INLINE void vec_store_halves(const half_constants *k, uint16_t *first, uint16_t *second,
                             const vec values[2]) {
  (void)k;
  vec_store_half(first, values[0]);
  vec_store_half(second, values[1]);
}
#else
#include "simd/soft_half.h"
#endif
