/* Which kernels the processor can run. */
#include "kernels/kernels.h"

#if defined(__aarch64__) && defined(__APPLE__)
#include <sys/sysctl.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#endif

extern const lw_kernels lw_scalar_table, lw_sse2_table, lw_avx2_table, lw_avx512_table,
    lw_neon_table;
lw_block_kernel lw_neon_half_depthwise;

#if defined(__x86_64__)
static const lw_kernels *vector_kernels(lw_isa isa) {
  /* Every processor with AVX2 and FMA also has F16C, which not every compiler can ask about. */
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  if (isa == LW_ISA_AVX512 && has_avx2 && has_avx512) return &lw_avx512_table;
  if (isa == LW_ISA_AVX2 && has_avx2) return &lw_avx2_table;
  return isa == LW_ISA_SSE2 ? &lw_sse2_table : NULL;
}
#elif defined(__aarch64__)
static bool has_half_arithmetic(void) {
#ifdef __APPLE__
  int has = 0;
  size_t size = sizeof has;
  return sysctlbyname("hw.optional.neon_fp16", &has, &size, NULL, 0) == 0 && has;
#else
  return getauxval(AT_HWCAP) & HWCAP_ASIMDHP;
#endif
}

static const lw_kernels *vector_kernels(lw_isa isa) {
  if (isa == LW_ISA_NEON_HALF && has_half_arithmetic()) return &lw_neon_table;
  return isa == LW_ISA_NEON ? &lw_neon_table : NULL;
}
#else
static const lw_kernels *vector_kernels(lw_isa isa) {
  (void)isa;
  return NULL;
}
#endif

const lw_kernels *lw_kernels_for(lw_isa isa) {
  for (lw_isa best = LW_ISA_NEON_HALF; isa == LW_ISA_BEST && best > LW_ISA_SCALAR; best--) {
    if (vector_kernels(best)) return vector_kernels(best);
  }
  return isa == LW_ISA_BEST || isa == LW_ISA_SCALAR ? &lw_scalar_table : vector_kernels(isa);
}

lw_block_kernel *lw_half_depthwise_for(lw_isa isa) {
#ifdef __aarch64__
  if ((isa == LW_ISA_BEST || isa == LW_ISA_NEON_HALF) && has_half_arithmetic())
    return lw_neon_half_depthwise;
#endif
  (void)isa;
  return NULL;
}
