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

/* Engines build a constant anew wherever it is used, unless it looks like a variable. */
INLINE vec held(uint32_t bits) {
  vec value = from_bits((word_lanes){0} + bits);
  HIDE_VALUE(value);
  return value;
}

INLINE vec vec_constant(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return held(bits);
}

/* A mask has every bit set in the lanes where something holds. No comparison holds of NaN. */
INLINE float_lanes to_lanes(vec a) { return (float_lanes)to_bits(a); }
INLINE word_lanes vec_equal(vec a, vec b) { return (word_lanes)(to_lanes(a) == to_lanes(b)); }
INLINE word_lanes vec_less(vec a, vec b) { return (word_lanes)(to_lanes(a) < to_lanes(b)); }
INLINE word_lanes vec_at_most(vec a, vec b) { return (word_lanes)(to_lanes(a) <= to_lanes(b)); }
INLINE vec vec_keep(word_lanes mask, vec a) { return from_bits(mask & to_bits(a)); }
INLINE vec vec_select(word_lanes mask, vec chosen, vec otherwise) {
  return from_bits((mask & to_bits(chosen)) | (~mask & to_bits(otherwise)));
}

INLINE vec vec_abs(vec a) { return vec_keep(to_bits(held(0x7FFFFFFF)), a); }
INLINE vec vec_copy_sign(vec magnitude, vec sign) {
  return vec_select(to_bits(held(0x7FFFFFFF)), magnitude, sign);
}

INLINE vec vec_from_integers(signed_lanes integers) {
  return from_bits((word_lanes) __builtin_convertvector(integers, float_lanes));
}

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
