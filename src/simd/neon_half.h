/* NEON with half-float arithmetic (ARMv8.2), for the depthwise kernel only. A vector holds eight
 * halves; addresses still count in floats, of which it covers four. */
#include <arm_neon.h>

typedef float16x8_t vec;
#define LANES 4
#define REGISTERS 32
#define FUSES_MADD 1
#define HALF_ARITHMETIC

INLINE vec vec_load(const float *from) {
  return vreinterpretq_f16_u8(vld1q_u8((const uint8_t *)from));
}
INLINE void vec_store(float *to, vec value) {
  vst1q_u8((uint8_t *)to, vreinterpretq_u8_f16(value));
}
INLINE vec vec_splat(float value) { return vdupq_n_f16((float16_t)value); }
INLINE vec vec_madd(vec a, vec b, vec c) { return vfmaq_f16(c, a, b); }
INLINE vec vec_max_quick(vec a, vec b) { return vmaxq_f16(a, b); }
INLINE vec vec_min_quick(vec a, vec b) { return vminq_f16(a, b); }
