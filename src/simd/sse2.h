/* The x86-64 baseline. */
#include <emmintrin.h>

typedef __m128 vec;
#define LANES 4
#define REGISTERS 16
#define FUSES_MADD 0
#define QUICK_MAX_KEEPS_NAN 0

INLINE vec vec_load(const float *from) { return _mm_loadu_ps(from); }
INLINE void vec_store(float *to, vec value) { _mm_storeu_ps(to, value); }
INLINE vec vec_sqrt(vec a) { return _mm_sqrt_ps(a); }
INLINE vec vec_splat(float value) { return _mm_set1_ps(value); }
INLINE vec vec_madd(vec a, vec b, vec c) { return _mm_add_ps(_mm_mul_ps(a, b), c); }
/* On NaN, x86 gives its second operand. */
INLINE vec vec_max_quick(vec a, vec b) { return _mm_max_ps(b, a); }
INLINE vec vec_min_quick(vec a, vec b) { return _mm_min_ps(b, a); }
INLINE vec vec_max(vec a, vec b) { return _mm_or_ps(vec_max_quick(a, b), _mm_cmpunord_ps(b, b)); }
INLINE bool vec_any_nan(vec a) { return _mm_movemask_ps(_mm_cmpunord_ps(a, a)) != 0; }

INLINE vec vec_evens(vec a, vec b) { return _mm_shuffle_ps(a, b, _MM_SHUFFLE(2, 0, 2, 0)); }
INLINE vec vec_odds(vec a, vec b) { return _mm_shuffle_ps(a, b, _MM_SHUFFLE(3, 1, 3, 1)); }
INLINE vec seam(vec a, vec b) { return _mm_shuffle_ps(a, b, _MM_SHUFFLE(0, 0, 3, 3)); }
INLINE vec vec_shift_in(vec a, vec b) {
  return _mm_shuffle_ps(seam(a, b), b, _MM_SHUFFLE(2, 1, 2, 0));
}
INLINE vec vec_shift_out(vec a, vec b) {
  return _mm_shuffle_ps(a, seam(a, b), _MM_SHUFFLE(2, 0, 2, 1));
}
INLINE void vec_transpose(vec rows[LANES]) {
  _MM_TRANSPOSE4_PS(rows[0], rows[1], rows[2], rows[3]);
}

INLINE vec vec_zip_low(vec a, vec b) { return (vec)_mm_unpacklo_epi16((__m128i)a, (__m128i)b); }
INLINE vec vec_zip_high(vec a, vec b) { return (vec)_mm_unpackhi_epi16((__m128i)a, (__m128i)b); }
INLINE vec vec_dot_pairs(vec a, vec b) { return (vec)_mm_madd_epi16((__m128i)a, (__m128i)b); }
INLINE vec vec_saturate(vec a, vec b) { return (vec)_mm_packs_epi32((__m128i)a, (__m128i)b); }
