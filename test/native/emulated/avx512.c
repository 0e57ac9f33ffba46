/* The emulated intrinsics, and a processor that has nothing else. */
#include "../check.h"
#include "../half.h"
#include "immintrin.h"
#include "kernels/kernels.h"

#define RETURN_LANES(type, lane)                                                                   \
  type result = {0};                                                                               \
  for (int i = 0; i < 16; i++) result[i] = (lane);                                                 \
  return result

__m512 _mm512_set1_ps(float value) { RETURN_LANES(__m512, value); }
__m512 _mm512_cvtph_ps(__m256i_u halves) { RETURN_LANES(__m512, (float)half_value(halves[i])); }
__m512 _mm512_fmadd_ps(__m512 a, __m512 b, __m512 c) {
  RETURN_LANES(__m512, fmaf(a[i], b[i], c[i]));
}
__m512 _mm512_sqrt_ps(__m512 a) { RETURN_LANES(__m512, sqrtf(a[i])); }
__m512 _mm512_max_ps(__m512 a, __m512 b) { RETURN_LANES(__m512, a[i] > b[i] ? a[i] : b[i]); }
__m512 _mm512_min_ps(__m512 a, __m512 b) { RETURN_LANES(__m512, a[i] < b[i] ? a[i] : b[i]); }

__m256i_u _mm512_maskz_cvtps_ph(uint16_t mask, __m512 a, int rounding) {
  CHECK(rounding == _MM_FROUND_TO_NEAREST_INT, "rounding %d is not emulated", rounding);
  RETURN_LANES(__m256i_u, mask >> i & 1 ? half_bits(a[i]) : 0);
}

__m512 _mm512_mask_max_ps(__m512 kept, uint16_t mask, __m512 a, __m512 b) {
  const __m512 larger = _mm512_max_ps(a, b);
  RETURN_LANES(__m512, mask >> i & 1 ? larger[i] : kept[i]);
}

uint16_t _mm512_cmp_ps_mask(__m512 a, __m512 b, int predicate) {
  unsigned unordered = 0;
  for (int i = 0; i < 16; i++) unordered |= (isunordered(a[i], b[i]) ? 1U : 0U) << i;
  return (uint16_t)(predicate == _CMP_UNORD_Q ? unordered : ~unordered);
}

__m512 _mm512_permutex2var_ps(__m512 a, __m512i indices, __m512 b) {
  RETURN_LANES(__m512, indices[i] & 16 ? b[indices[i] & 15] : a[indices[i] & 15]);
}

extern const lw_kernels lw_avx512_table;

const lw_kernels *lw_kernels_for(lw_isa isa) {
  return isa == LW_ISA_AVX512 ? &lw_avx512_table : NULL;
}

lw_block_kernel *lw_half_depthwise_for(lw_isa isa) {
  (void)isa;
  return NULL;
}
