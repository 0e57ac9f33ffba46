/* AVX-512 F, BW, DQ and VL. */
#include <immintrin.h>

typedef __m512 vec;
#define LANES 16
#define REGISTERS 32
#define FUSES_MADD 1
#define QUICK_MAX_KEEPS_NAN 0
#define CONVERTS_HALVES

INLINE vec vec_load(const float *from) { return _mm512_loadu_ps(from); }
INLINE void vec_store(float *to, vec value) { _mm512_storeu_ps(to, value); }
INLINE vec vec_load_half(const uint16_t *from) {
  return _mm512_cvtph_ps(_mm256_loadu_si256((const __m256i_u *)from));
}
INLINE void vec_store_half(uint16_t *to, vec value) {
  _mm256_storeu_si256((__m256i_u *)to,
                      _mm512_maskz_cvtps_ph(0xFFFF, value, _MM_FROUND_TO_NEAREST_INT));
}
INLINE vec vec_sqrt(vec a) { return _mm512_sqrt_ps(a); }
INLINE vec vec_splat(float value) { return _mm512_set1_ps(value); }
INLINE vec vec_madd(vec a, vec b, vec c) { return _mm512_fmadd_ps(a, b, c); }
/* On NaN, x86 gives its second operand. */
INLINE vec vec_max_quick(vec a, vec b) { return _mm512_max_ps(b, a); }
INLINE vec vec_min_quick(vec a, vec b) { return _mm512_min_ps(b, a); }
INLINE vec vec_max(vec a, vec b) {
  return _mm512_mask_max_ps(b, _mm512_cmp_ps_mask(b, b, _CMP_ORD_Q), b, a);
}
INLINE bool vec_any_nan(vec a) { return _mm512_cmp_ps_mask(a, a, _CMP_UNORD_Q) != 0; }

/* Lane i takes lane first + i * step of a followed by b. */
INLINE vec pick(vec a, vec b, int first, int step) {
  const __m512i lanes = _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
  const __m512i spread = step == 2 ? _mm512_add_epi32(lanes, lanes) : lanes;
  return _mm512_permutex2var_ps(a, _mm512_add_epi32(spread, _mm512_set1_epi32(first)), b);
}
INLINE vec vec_evens(vec a, vec b) { return pick(a, b, 0, 2); }
INLINE vec vec_odds(vec a, vec b) { return pick(a, b, 1, 2); }
INLINE vec vec_shift_in(vec a, vec b) { return pick(a, b, LANES - 1, 1); }
INLINE vec vec_shift_out(vec a, vec b) { return pick(a, b, 1, 1); }

/* Each round rotates the bits of an element's index by one; four swap its row and column. */
INLINE void vec_transpose(vec rows[LANES]) {
  UNROLLED
  for (int round = 0; round < 4; round++) {
    vec next[LANES];
    UNROLLED
    for (int i = 0; i < LANES; i++)
      next[i] = pick(rows[2 * i % LANES], rows[2 * i % LANES + 1], 2 * i / LANES, 2);
    UNROLLED
    for (int i = 0; i < LANES; i++) rows[i] = next[i];
  }
}
