/* AArch64 NEON. */
#include <arm_neon.h>

typedef float32x4_t vec;
#define LANES 4
#define REGISTERS 32
#define FUSES_MADD 1
#define QUICK_MAX_KEEPS_NAN 1
#define CONVERTS_HALVES

INLINE vec vec_load(const float *from) {
  return vreinterpretq_f32_u8(vld1q_u8((const uint8_t *)from));
}
INLINE void vec_store(float *to, vec value) {
  vst1q_u8((uint8_t *)to, vreinterpretq_u8_f32(value));
}
INLINE vec vec_load_half(const uint16_t *from) {
  return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(from)));
}
INLINE void vec_store_half(uint16_t *to, vec value) {
  vst1_u16(to, vreinterpret_u16_f16(vcvt_f16_f32(value)));
}
INLINE vec vec_sqrt(vec a) { return vsqrtq_f32(a); }
INLINE vec vec_splat(float value) { return vdupq_n_f32(value); }
INLINE vec vec_madd(vec a, vec b, vec c) { return vfmaq_f32(c, a, b); }
INLINE vec vec_max_quick(vec a, vec b) { return vmaxq_f32(a, b); }
INLINE vec vec_min_quick(vec a, vec b) { return vminq_f32(a, b); }
INLINE vec vec_max(vec a, vec b) { return vmaxq_f32(a, b); }
INLINE bool vec_any_nan(vec a) { return vminvq_u32(vceqq_f32(a, a)) == 0; }

INLINE vec vec_evens(vec a, vec b) { return vuzp1q_f32(a, b); }
INLINE vec vec_odds(vec a, vec b) { return vuzp2q_f32(a, b); }
INLINE vec vec_shift_in(vec a, vec b) { return vextq_f32(a, b, 3); }
INLINE vec vec_shift_out(vec a, vec b) { return vextq_f32(a, b, 1); }

INLINE void vec_transpose(vec rows[LANES]) {
  const float32x4x2_t evens = vzipq_f32(rows[0], rows[2]), odds = vzipq_f32(rows[1], rows[3]);
  UNROLLED
  for (int i = 0; i < 2; i++) {
    rows[2 * i] = vzip1q_f32(evens.val[i], odds.val[i]);
    rows[2 * i + 1] = vzip2q_f32(evens.val[i], odds.val[i]);
  }
}
