/* Portable C, one float at a time. */
#include <string.h>

typedef float vec;
#define LANES 1
#define REGISTERS 16
#define FUSES_MADD 0
#define QUICK_MAX_KEEPS_NAN 0

INLINE vec vec_load(const float *from) {
  vec value;
  memcpy(&value, (const char *)from, sizeof value);
  return value;
}
INLINE void vec_store(float *to, vec value) { memcpy((char *)to, &value, sizeof value); }
INLINE vec vec_splat(float value) { return value; }
INLINE vec vec_madd(vec a, vec b, vec c) { return a * b + c; }
INLINE bool vec_any_nan(vec a) { return __builtin_isnan(a); }
INLINE vec vec_max_quick(vec a, vec b) { return a < b ? b : a; }
INLINE vec vec_min_quick(vec a, vec b) { return b < a ? b : a; }
INLINE vec vec_max(vec a, vec b) { return vec_any_nan(b) ? b : vec_max_quick(a, b); }
INLINE vec vec_evens(vec a, vec b) { return (void)b, a; }
INLINE vec vec_odds(vec a, vec b) { return (void)a, b; }
INLINE vec vec_shift_in(vec a, vec b) { return (void)b, a; }
INLINE vec vec_shift_out(vec a, vec b) { return (void)a, b; }
INLINE void vec_transpose(const vec rows[LANES]) { (void)rows; }
