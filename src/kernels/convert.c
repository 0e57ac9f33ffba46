/* Conversion between element types. */
#include "kernels/element.h"
#include "kernels/isa.h"

typedef uint8_t byte_lanes __attribute__((vector_size(LANES)));
typedef int8_t signed_byte_lanes __attribute__((vector_size(LANES)));
typedef int16_t short_lanes __attribute__((vector_size(2 * LANES)));

static size_t bytes_of(lw_dtype dtype) {
  return dtype == LW_INT64                          ? 8
         : dtype == LW_FLOAT32 || dtype == LW_INT32 ? 4
         : dtype == LW_FLOAT16                      ? 2
                                                    : 1;
}

/* Compilers keep to vectors only if the width changes by one step at a time. */
INLINE signed_lanes load_integers(const void *from, lw_dtype dtype, size_t index) {
  if (dtype == LW_INT32) return (signed_lanes)to_bits(vec_load((const float *)from + index));
  byte_lanes bytes;
  memcpy(&bytes, (const uint8_t *)from + index, sizeof bytes);
  const short_lanes shorts = dtype == LW_INT8
                                 ? __builtin_convertvector((signed_byte_lanes)bytes, short_lanes)
                                 : __builtin_convertvector(bytes, short_lanes);
  return __builtin_convertvector(shorts, signed_lanes);
}

static void to_floats(const void *from, lw_dtype dtype, float *to, size_t count) {
  if (dtype == LW_FLOAT16) {
    lw_widen_runs(&(lw_runs){from, to, count, 1, 0, 0});
    return;
  }
  /* Callers' masks often hold 255 for true. */
  const vec most = vec_constant(dtype == LW_BOOL ? 1 : __builtin_inff());
  size_t i = 0;
  for (; dtype != LW_INT64 && i + LANES <= count; i += LANES)
    vec_store(to + i, vec_min_quick(vec_from_integers(load_integers(from, dtype, i)), most));
  for (; i < count; i++) to[i] = (float)lw_read_integer(from, dtype, i);
}

/* Toward zero, held between `low` and `high`, and 0 for NaN. */
INLINE signed_lanes truncated(vec x, vec low, vec high) {
  return __builtin_convertvector(to_lanes(vec_clamp(vec_keep(vec_equal(x, x), x), low, high)),
                                 signed_lanes);
}

/* Converts the whole vectors, and gives their floats' number. */
static size_t vectors_from_floats(const float *from, void *to, lw_dtype dtype, size_t count,
                                  float low, float high) {
  /* No float is the largest int32, so that is made of the one below and its last bits. */
  const vec lows = vec_constant(low),
            highs = vec_constant(dtype == LW_INT32 ? 0x1p31F - 128 : high);
  const vec past_int32 = vec_constant(0x1p31F), zero = vec_constant(0);
  const word_lanes one = to_bits(held(1)), last_bits = to_bits(held(127));
  size_t i = 0;
  for (; i + LANES <= count; i += LANES) {
    const vec x = vec_load(from + i);
    if (dtype == LW_INT32) {
      vec_store((float *)to + i, from_bits((word_lanes)truncated(x, lows, highs) |
                                           (vec_at_most(past_int32, x) & last_bits)));
      continue;
    }
    const signed_lanes integers =
        dtype == LW_BOOL ? (signed_lanes)(~vec_equal(x, zero) & one) : truncated(x, lows, highs);
    const byte_lanes bytes =
        __builtin_convertvector(__builtin_convertvector(integers, short_lanes), byte_lanes);
    memcpy((uint8_t *)to + i, &bytes, sizeof bytes);
  }
  return i;
}

static void from_floats(const float *from, void *to, lw_dtype dtype, size_t count) {
  if (dtype == LW_FLOAT16) {
    lw_narrow_runs(&(lw_runs){from, to, count, 1, 0, 0});
    return;
  }
  const int64_t highest = dtype == LW_INT64   ? INT64_MAX
                          : dtype == LW_INT32 ? INT32_MAX
                          : dtype == LW_INT8  ? INT8_MAX
                                              : UINT8_MAX;
  const int64_t lowest = dtype == LW_UINT8 ? 0 : -highest - 1;
  const float low = (float)lowest, high = (float)highest;
  size_t i = dtype == LW_INT64 ? 0 : vectors_from_floats(from, to, dtype, count, low, high);
  for (; i < count; i++) {
    const float x = from[i];
    lw_write_integer(to, dtype, i,
                     dtype == LW_BOOL ? x != 0
                     : x >= high      ? highest
                     : x > low        ? (int64_t)x
                     : x <= low       ? lowest
                                      : 0);
  }
}

void lw_convert(const void *from, lw_dtype from_dtype, void *to, lw_dtype to_dtype, size_t count) {
  if (!count) return;
  if (from_dtype == to_dtype) {
    memmove(to, from, count * bytes_of(to_dtype));
  } else if (to_dtype == LW_FLOAT32) {
    to_floats(from, from_dtype, to, count);
  } else if (from_dtype == LW_FLOAT32) {
    from_floats(from, to, to_dtype, count);
  } else if (from_dtype == LW_FLOAT16 || to_dtype == LW_FLOAT16) {
    enum { BATCH = 256 };
    float floats[BATCH];
    for (size_t done = 0; done < count; done += BATCH) {
      const size_t part = count - done < BATCH ? count - done : BATCH;
      to_floats((const char *)from + done * bytes_of(from_dtype), from_dtype, floats, part);
      from_floats(floats, (char *)to + done * bytes_of(to_dtype), to_dtype, part);
    }
  } else {
    for (size_t i = 0; i < count; i++)
      lw_write_integer(to, to_dtype, i, lw_read_integer(from, from_dtype, i));
  }
}
