/* Linear interpolation between runs of floats, for resizing. */
#include "kernels/isa.h"

/* Blending a run with itself is a plain copy, so that a NaN or infinity next door stays out. */
INLINE vec blend(bool is_copy, vec first, vec second, vec weight, vec rest) {
  return is_copy ? first : vec_madd(second, weight, vec_mul(first, rest));
}

void lw_blend(const float *from, const lw_blend_tap *taps, size_t count, size_t length, float *to) {
  for (const lw_blend_tap *tap = taps; tap < taps + count; tap++, to += length) {
    const float *first = lw_from(from, tap->first), *second = lw_from(from, tap->second);
    const vec weight = vec_splat(tap->weight), rest = vec_splat(1 - tap->weight);
    const bool is_copy = tap->first == tap->second;
    if (length < LANES) {
      for (size_t i = 0; i < length; i++)
        to[i] = vec_first(blend(is_copy, vec_splat(first[i]), vec_splat(second[i]), weight, rest));
      continue;
    }
    const size_t last = (length - LANES) * sizeof(float);
    for (size_t at = 0; at < last; at += sizeof(vec)) {
      vec_store(lw_to(to, at), blend(is_copy, vec_load(lw_from(first, at)),
                                     vec_load(lw_from(second, at)), weight, rest));
    }
    vec_store(lw_to(to, last), blend(is_copy, vec_load(lw_from(first, last)),
                                     vec_load(lw_from(second, last)), weight, rest));
  }
}
