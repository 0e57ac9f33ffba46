/* Portable C, one float at a time. */
#include <string.h>

typedef float vec;
#define LANES 1
#define PREFETCHES 0
#define REGISTERS 16
#define FUSES_MADD 0
#define QUICK_MAX_KEEPS_NAN 0

INLINE vec vec_load(const float *from) {
  vec value;
  memcpy(&value, (const char *)from, sizeof value);
  return value;
}
INLINE void vec_store(float *to, vec value) { memcpy((char *)to, &value, sizeof value); }
INLINE vec vec_sqrt(vec a) { return __builtin_sqrtf(a); }
INLINE vec vec_splat(float value) { return value; }
INLINE vec vec_madd(vec a, vec b, vec c) { return a * b + c; }
INLINE bool vec_any_nan(vec a) { return __builtin_isnan(a); }

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a lane's first half is its low one");
typedef union {
  vec value;
  int32_t word;
  int16_t pair[2];
} lane_bits;

/* Engines choose between floats with a branch, which data make unpredictable. The empty asm keeps
 * the compiler from turning this arithmetic back into such a choice. */
INLINE vec choose(bool takes_second, vec first, vec second) {
#ifdef __wasm__
  int32_t count = takes_second;
  __asm__("" : "+r"(count));
  const int32_t kept = (lane_bits){first}.word;
  return (lane_bits){.word = ((kept ^ (lane_bits){second}.word) * count) ^ kept}.value;
#else
  return takes_second ? second : first;
#endif
}

INLINE vec vec_max_quick(vec a, vec b) { return choose(a < b, a, b); }
INLINE vec vec_min_quick(vec a, vec b) { return choose(b < a, a, b); }
INLINE vec vec_max(vec a, vec b) { return vec_any_nan(b) ? b : vec_max_quick(a, b); }
INLINE vec vec_evens(vec a, vec b) { return (void)b, a; }
INLINE vec vec_odds(vec a, vec b) { return (void)a, b; }
INLINE vec vec_shift_in(vec a, vec b) { return (void)b, a; }
INLINE vec vec_shift_out(vec a, vec b) { return (void)a, b; }
INLINE void vec_transpose(const vec rows[LANES]) { (void)rows; }

INLINE int16_t half_of(vec a, int which) { return (lane_bits){a}.pair[which]; }
INLINE vec pair_of(int16_t low, int16_t high) { return (lane_bits){.pair = {low, high}}.value; }
INLINE int16_t saturated(vec a) {
  const int32_t word = (lane_bits){a}.word;
  return (int16_t)(word < INT16_MIN ? INT16_MIN : word > INT16_MAX ? INT16_MAX : word);
}
INLINE vec vec_zip_low(vec a, vec b) { return pair_of(half_of(a, 0), half_of(b, 0)); }
INLINE vec vec_zip_high(vec a, vec b) { return pair_of(half_of(a, 1), half_of(b, 1)); }
INLINE vec vec_dot_pairs(vec a, vec b) {
  return (lane_bits){.word = half_of(a, 0) * half_of(b, 0) + half_of(a, 1) * half_of(b, 1)}.value;
}
INLINE vec vec_saturate(vec a, vec b) { return pair_of(saturated(a), saturated(b)); }
