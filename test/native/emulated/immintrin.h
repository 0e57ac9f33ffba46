/* The AVX-512 intrinsics that simd/avx512.h uses, in plain C, for processors that lack them. This
 * tests that header and the kernels at 16 lanes, but not the compiler's AVX-512 code. */
#ifndef EMULATED_IMMINTRIN_H
#define EMULATED_IMMINTRIN_H

#include <stdint.h>

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*): these names are the point. */
typedef float __m512 __attribute__((vector_size(64)));
typedef int32_t __m512i __attribute__((vector_size(64)));
typedef uint16_t __m256i_u __attribute__((vector_size(32), aligned(1), may_alias));
typedef float unaligned_floats __attribute__((vector_size(64), aligned(1), may_alias));

enum { _MM_FROUND_TO_NEAREST_INT = 0, _CMP_UNORD_Q = 3, _CMP_ORD_Q = 7 };

#define _mm512_loadu_ps(from) (*(const unaligned_floats *)(const void *)(from))
#define _mm512_storeu_ps(to, value) (*(unaligned_floats *)(void *)(to) = (value))
#define _mm256_loadu_si256(from) (*(from))
#define _mm256_storeu_si256(to, value) (*(to) = (value))
#define _mm512_add_epi32(a, b) ((a) + (b))
#define _mm512_set1_epi32(value) ((__m512i){0} + (value))
#define _mm512_set_epi32(p, o, n, m, l, k, j, i, h, g, f, e, d, c, b, a)                           \
  ((__m512i){a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p})

__m512 _mm512_set1_ps(float value);
__m512 _mm512_cvtph_ps(__m256i_u halves);
__m256i_u _mm512_maskz_cvtps_ph(uint16_t mask, __m512 a, int rounding);
__m512 _mm512_fmadd_ps(__m512 a, __m512 b, __m512 c);
__m512 _mm512_sqrt_ps(__m512 a);
__m512 _mm512_max_ps(__m512 a, __m512 b);
__m512 _mm512_min_ps(__m512 a, __m512 b);
__m512 _mm512_mask_max_ps(__m512 kept, uint16_t mask, __m512 a, __m512 b);
uint16_t _mm512_cmp_ps_mask(__m512 a, __m512 b, int predicate);
__m512 _mm512_permutex2var_ps(__m512 a, __m512i indices, __m512 b);
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */

#endif
