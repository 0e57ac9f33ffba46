/* WebAssembly SIMD, tuned for the processor under the engine: ARM if LW_TUNE_ARM, else x86. */
#include <wasm_simd128.h>

typedef v128_t vec;
#define LANES 4

/* Engines allocate registers in the order that they are given, and LLVM, which sees no limit on
 * locals, would put off each operation until its result is used. */
#define KEEP_ORDER(value) __asm__ volatile("" : "+r"(value))

INLINE vec vec_load(const float *from) { return wasm_v128_load(from); }
INLINE void vec_store(float *to, vec value) { wasm_v128_store(to, value); }
INLINE vec vec_splat(float value) { return wasm_f32x4_splat(value); }
INLINE vec vec_add(vec a, vec b) { return wasm_f32x4_add(a, b); }
INLINE vec vec_sub(vec a, vec b) { return wasm_f32x4_sub(a, b); }
INLINE vec vec_mul(vec a, vec b) { return wasm_f32x4_mul(a, b); }
INLINE bool vec_any_nan(vec a) { return wasm_v128_any_true(wasm_f32x4_ne(a, a)); }
INLINE vec vec_flush(vec a) {
  return wasm_v128_andnot(a, wasm_f32x4_lt(wasm_f32x4_abs(a), vec_splat(FLT_MIN)));
}

/* Relaxed SIMD contributes only this: its min and max leave NaN undefined. */
#ifdef __wasm_relaxed_simd__
INLINE vec vec_madd(vec a, vec b, vec c) { return wasm_f32x4_relaxed_madd(a, b, c); }
#else
INLINE vec vec_madd(vec a, vec b, vec c) { return vec_add(vec_mul(a, b), c); }
#endif

/* min and max are one instruction on ARM and about eight on x86; pmin and pmax two and one. */
#ifdef LW_TUNE_ARM
#define REGISTERS 32
#define QUICK_MAX_KEEPS_NAN 1
INLINE vec vec_max_quick(vec a, vec b) { return wasm_f32x4_max(a, b); }
INLINE vec vec_min_quick(vec a, vec b) { return wasm_f32x4_min(a, b); }
INLINE vec vec_max(vec a, vec b) { return wasm_f32x4_max(a, b); }
#else
#define REGISTERS 16
/* Engines too old for relaxed SIMD put all of a loop's loads first, and run out of registers. */
#ifndef __wasm_relaxed_simd__
#define LOADS_FIRST 1
#endif
#define QUICK_MAX_KEEPS_NAN 0
INLINE vec vec_max_quick(vec a, vec b) { return wasm_f32x4_pmax(a, b); }
INLINE vec vec_min_quick(vec a, vec b) { return wasm_f32x4_pmin(a, b); }
INLINE vec vec_max(vec a, vec b) { return wasm_v128_or(vec_max_quick(a, b), wasm_f32x4_ne(b, b)); }
#endif

INLINE float vec_first(vec a) { return wasm_f32x4_extract_lane(a, 0); }
INLINE vec vec_evens(vec a, vec b) { return wasm_i32x4_shuffle(a, b, 0, 2, 4, 6); }
INLINE vec vec_odds(vec a, vec b) { return wasm_i32x4_shuffle(a, b, 1, 3, 5, 7); }
INLINE vec vec_shift_in(vec a, vec b) { return wasm_i32x4_shuffle(a, b, 3, 4, 5, 6); }
INLINE vec vec_shift_out(vec a, vec b) { return wasm_i32x4_shuffle(a, b, 1, 2, 3, 4); }

INLINE void vec_transpose(vec rows[LANES]) {
  const vec low01 = wasm_i32x4_shuffle(rows[0], rows[1], 0, 4, 1, 5);
  const vec low23 = wasm_i32x4_shuffle(rows[2], rows[3], 0, 4, 1, 5);
  const vec high01 = wasm_i32x4_shuffle(rows[0], rows[1], 2, 6, 3, 7);
  const vec high23 = wasm_i32x4_shuffle(rows[2], rows[3], 2, 6, 3, 7);
  rows[0] = wasm_i64x2_shuffle(low01, low23, 0, 2);
  rows[1] = wasm_i64x2_shuffle(low01, low23, 1, 3);
  rows[2] = wasm_i64x2_shuffle(high01, high23, 0, 2);
  rows[3] = wasm_i64x2_shuffle(high01, high23, 1, 3);
}

#include "simd/soft_half.h"
