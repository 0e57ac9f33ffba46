/* The vector operations that kernels are written in. LW_SIMD_HEADER defines, for one instruction
 * set:
 *
 *   vec, LANES, REGISTERS       the vector of floats, its length, and how many the processor holds
 *   vec_load, vec_store         at any float address
 *   vec_load_half, vec_store_half   the same, converting; the store rounds to nearest even
 *   vec_splat, vec_add, vec_sub, vec_mul
 *   vec_madd(a, b, c)           a * b + c, fused or not
 *   vec_max(a, b)               NaN if either is
 *   vec_max_quick(a, b)         NaN if a is; if QUICK_MAX_KEEPS_NAN, also if b is
 *   vec_min_quick(a, b)         NaN if a is
 *   vec_any_nan(a)
 *   vec_flush(a)                zero where a is subnormal
 *   vec_first(a)                lane 0
 *   vec_evens, vec_odds(a, b)   those lanes of a followed by b
 *   vec_shift_in(a, b)          the last lane of a, then b without its last
 *   vec_shift_out(a, b)         a without its first lane, then the first of b
 *   vec_transpose(rows)         of LANES vectors, in place */
#ifndef LW_SIMD_H
#define LW_SIMD_H

#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))

/* Arrays of vectors stay in registers only if every loop over them is unrolled. */
#ifdef __clang__
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 64")
#endif

#include LW_SIMD_HEADER

/* Workarounds that only WebAssembly needs. */
#ifndef LOADS_FIRST
#define LOADS_FIRST 0
#endif
#ifndef KEEP_ORDER
#define KEEP_ORDER(value) (void)0
#endif

INLINE vec vec_clamp(vec value, vec min, vec max) {
  return vec_min_quick(vec_max_quick(value, min), max);
}

#endif
