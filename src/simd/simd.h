/* The vector operations that kernels are written in. LW_SIMD_HEADER defines these for one
 * instruction set, and common.h adds the rest:
 *
 *   vec, LANES, REGISTERS       the vector of floats, its length, and how many the processor holds
 *   vec_load, vec_store         at any address
 *   vec_splat, vec_sqrt
 *   vec_madd(a, b, c)           a * b + c, in one step if FUSES_MADD
 *   vec_max(a, b)               NaN if either is
 *   vec_max_quick(a, b)         NaN if a is; if QUICK_MAX_KEEPS_NAN, also if b is
 *   vec_min_quick(a, b)         NaN if a is
 *   vec_any_nan(a)
 *   vec_evens, vec_odds(a, b)   those lanes of a followed by b
 *   vec_shift_in(a, b)          the last lane of a, then b without its last
 *   vec_shift_out(a, b)         a without its first lane, then the first of b
 *   vec_transpose(rows)         of LANES vectors, in place
 *
 * With CONVERTS_HALVES, also vec_load_half and vec_store_half, to nearest even. Otherwise these, on
 * lanes of two 16-bit integers:
 *
 *   vec_zip_low, vec_zip_high(a, b)   pairs of one from a and one from b, of either half of each
 *   vec_dot_pairs(a, b)         each lane's two signed products, added
 *   vec_saturate(a, b)          the lanes of a and then b, as 32-bit integers clamped to 16 bits */
#ifndef LW_SIMD_H
#define LW_SIMD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Arrays of vectors stay in registers only if every loop over them is inlined and unrolled. Builds
 * for debugging do without, and compile several times faster. */
#if defined(LW_SANITIZED) || !defined(__OPTIMIZE__)
#define INLINE static inline
#define UNROLLED
#else
#define INLINE static inline __attribute__((always_inline))
#ifdef __clang__
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 64")
#endif
#endif

#include LW_SIMD_HEADER

/* Workarounds that only WebAssembly needs. */
#ifndef LOADS_FIRST
#define LOADS_FIRST 0
#endif
#ifndef KEEP_ORDER
#define KEEP_ORDER(value) (void)0
#endif

#ifndef PREFETCHES
#define PREFETCHES 1
#endif
#ifndef HIDE_VALUE
#define HIDE_VALUE(value) (void)0
#endif

#ifdef HALF_ARITHMETIC
#define CHANNEL_BYTES 2
#else
#define CHANNEL_BYTES 4
#include "simd/common.h"
#endif

/* Asks for the cache line at an address that may lie outside any buffer. WebAssembly cannot. */
INLINE void prefetch(uintptr_t address) {
  /* NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave its buffer. */
  if (PREFETCHES) __builtin_prefetch((const void *)address);
}

INLINE vec vec_clamp(vec value, vec min, vec max) {
  return vec_min_quick(vec_max_quick(value, min), max);
}

#endif
