/* WebAssembly SIMD, tuned for the processor under the engine: ARM if LW_TUNE_ARM, else x86. */
#include <wasm_simd128.h>

typedef float vec __attribute__((vector_size(16)));
#define LANES 4
#define PREFETCHES 0

/* Engines allocate registers in the order that they are given, and LLVM, which sees no limit on
 * locals, would put off each operation until its result is used. */
#define KEEP_ORDER(value) __asm__ volatile("" : "+r"(value))
#define HIDE_VALUE(value) __asm__("" : "+r"(value))

INLINE vec vec_load(const float *from) { return (vec)wasm_v128_load(from); }
INLINE void vec_store(float *to, vec value) { wasm_v128_store(to, (v128_t)value); }
INLINE vec vec_sqrt(vec a) { return (vec)wasm_f32x4_sqrt((v128_t)a); }
INLINE vec vec_splat(float value) { return (vec)wasm_f32x4_splat(value); }
INLINE bool vec_any_nan(vec a) { return wasm_v128_any_true(wasm_f32x4_ne((v128_t)a, (v128_t)a)); }

/* Relaxed SIMD contributes only this: its min and max leave NaN undefined. */
#ifdef __wasm_relaxed_simd__
#define FUSES_MADD 1
INLINE vec vec_madd(vec a, vec b, vec c) {
  return (vec)wasm_f32x4_relaxed_madd((v128_t)a, (v128_t)b, (v128_t)c);
}
#else
#define FUSES_MADD 0
INLINE vec vec_madd(vec a, vec b, vec c) { return a * b + c; }
#endif

/* min and max are one instruction on ARM and about eight on x86; pmin and pmax two and one. */
#ifdef LW_TUNE_ARM
#define REGISTERS 32
#define QUICK_MAX_KEEPS_NAN 1
INLINE vec vec_max_quick(vec a, vec b) { return (vec)wasm_f32x4_max((v128_t)a, (v128_t)b); }
INLINE vec vec_min_quick(vec a, vec b) { return (vec)wasm_f32x4_min((v128_t)a, (v128_t)b); }
INLINE vec vec_max(vec a, vec b) { return (vec)wasm_f32x4_max((v128_t)a, (v128_t)b); }
#else
#define REGISTERS 16
/* Engines too old for relaxed SIMD put all of a loop's loads first, and run out of registers. */
#ifndef __wasm_relaxed_simd__
#define LOADS_FIRST 1
#endif
#define QUICK_MAX_KEEPS_NAN 0
INLINE vec vec_max_quick(vec a, vec b) { return (vec)wasm_f32x4_pmax((v128_t)a, (v128_t)b); }
INLINE vec vec_min_quick(vec a, vec b) { return (vec)wasm_f32x4_pmin((v128_t)a, (v128_t)b); }
INLINE vec vec_max(vec a, vec b) {
  return (vec)((v128_t)vec_max_quick(a, b) | wasm_f32x4_ne((v128_t)b, (v128_t)b));
}
#endif

INLINE vec vec_evens(vec a, vec b) { return __builtin_shufflevector(a, b, 0, 2, 4, 6); }
INLINE vec vec_odds(vec a, vec b) { return __builtin_shufflevector(a, b, 1, 3, 5, 7); }
INLINE vec vec_shift_in(vec a, vec b) { return __builtin_shufflevector(a, b, 3, 4, 5, 6); }
INLINE vec vec_shift_out(vec a, vec b) { return __builtin_shufflevector(a, b, 1, 2, 3, 4); }

INLINE void vec_transpose(vec rows[LANES]) {
  const vec low01 = __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5);
  const vec low23 = __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5);
  const vec high01 = __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7);
  const vec high23 = __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7);
  rows[0] = __builtin_shufflevector(low01, low23, 0, 1, 4, 5);
  rows[1] = __builtin_shufflevector(low01, low23, 2, 3, 6, 7);
  rows[2] = __builtin_shufflevector(high01, high23, 0, 1, 4, 5);
  rows[3] = __builtin_shufflevector(high01, high23, 2, 3, 6, 7);
}

INLINE vec vec_zip_low(vec a, vec b) {
  return (vec)wasm_i16x8_shuffle((v128_t)a, (v128_t)b, 0, 8, 1, 9, 2, 10, 3, 11);
}
INLINE vec vec_zip_high(vec a, vec b) {
  return (vec)wasm_i16x8_shuffle((v128_t)a, (v128_t)b, 4, 12, 5, 13, 6, 14, 7, 15);
}
INLINE vec vec_dot_pairs(vec a, vec b) { return (vec)wasm_i32x4_dot_i16x8((v128_t)a, (v128_t)b); }
INLINE vec vec_saturate(vec a, vec b) { return (vec)wasm_i16x8_narrow_i32x4((v128_t)a, (v128_t)b); }
