/* AVX2 with FMA and F16C. */
#include <immintrin.h>

typedef __m256 vec;
#define LANES 8
#define REGISTERS 16
#define FUSES_MADD 1
#define QUICK_MAX_KEEPS_NAN 0
#define CONVERTS_HALVES

INLINE vec vec_load(const float *from) { return _mm256_loadu_ps(from); }
INLINE void vec_store(float *to, vec value) { _mm256_storeu_ps(to, value); }
INLINE vec vec_load_half(const uint16_t *from) {
  return _mm256_cvtph_ps(_mm_loadu_si128((const __m128i_u *)from));
}
INLINE void vec_store_half(uint16_t *to, vec value) {
  _mm_storeu_si128((__m128i_u *)to, _mm256_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT));
}
INLINE vec vec_sqrt(vec a) { return _mm256_sqrt_ps(a); }
INLINE vec vec_splat(float value) { return _mm256_set1_ps(value); }
INLINE vec vec_madd(vec a, vec b, vec c) { return _mm256_fmadd_ps(a, b, c); }
/* On NaN, x86 gives its second operand. */
INLINE vec vec_max_quick(vec a, vec b) { return _mm256_max_ps(b, a); }
INLINE vec vec_min_quick(vec a, vec b) { return _mm256_min_ps(b, a); }
INLINE vec vec_max(vec a, vec b) {
  return _mm256_or_ps(vec_max_quick(a, b), _mm256_cmp_ps(b, b, _CMP_UNORD_Q));
}
INLINE bool vec_any_nan(vec a) {
  return _mm256_movemask_ps(_mm256_cmp_ps(a, a, _CMP_UNORD_Q)) != 0;
}

/* Most shuffles stay within each half of a vector, so a second one crosses between the halves. */
INLINE vec swap_middle_pairs(vec a) {
  return _mm256_castpd_ps(_mm256_permute4x64_pd(_mm256_castps_pd(a), _MM_SHUFFLE(3, 1, 2, 0)));
}
INLINE vec vec_evens(vec a, vec b) {
  return swap_middle_pairs(_mm256_shuffle_ps(a, b, _MM_SHUFFLE(2, 0, 2, 0)));
}
INLINE vec vec_odds(vec a, vec b) {
  return swap_middle_pairs(_mm256_shuffle_ps(a, b, _MM_SHUFFLE(3, 1, 3, 1)));
}
INLINE __m256i seam(vec a, vec b) {
  return _mm256_castps_si256(_mm256_permute2f128_ps(a, b, 0x21));
}
INLINE vec vec_shift_in(vec a, vec b) {
  return _mm256_castsi256_ps(_mm256_alignr_epi8(_mm256_castps_si256(b), seam(a, b), 12));
}
INLINE vec vec_shift_out(vec a, vec b) {
  return _mm256_castsi256_ps(_mm256_alignr_epi8(seam(a, b), _mm256_castps_si256(a), 4));
}

INLINE void vec_transpose(vec rows[LANES]) {
  vec pairs[LANES], quads[LANES];
  UNROLLED
  for (int i = 0; i < LANES; i += 2) {
    pairs[i] = _mm256_unpacklo_ps(rows[i], rows[i + 1]);
    pairs[i + 1] = _mm256_unpackhi_ps(rows[i], rows[i + 1]);
  }
  UNROLLED
  for (int i = 0; i < LANES; i += 2) {
    const int from = i / 4 * 4 + i % 4 / 2;
    quads[i] = _mm256_shuffle_ps(pairs[from], pairs[from + 2], _MM_SHUFFLE(1, 0, 1, 0));
    quads[i + 1] = _mm256_shuffle_ps(pairs[from], pairs[from + 2], _MM_SHUFFLE(3, 2, 3, 2));
  }
  UNROLLED
  for (int i = 0; i < 4; i++) {
    rows[i] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x20);
    rows[i + 4] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x31);
  }
}
