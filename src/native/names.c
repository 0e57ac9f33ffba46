/* What the public header says of statuses and instruction sets. */
#include "kernels/kernels.h"

const char *lw_status_message(lw_status status) {
  static const char *const messages[] = {
      [LW_OK] = "success",
      [LW_INVALID_ARGUMENT] = "an argument is not valid",
      [LW_OUT_OF_MEMORY] = "out of memory, or past a size limit",
      [LW_UNSUPPORTED] = "this processor or device cannot do that",
      [LW_DEVICE_FAILED] = "the device failed",
  };
  return (size_t)status < sizeof messages / sizeof *messages ? messages[status] : "unknown status";
}

const char *lw_isa_name(lw_isa isa) {
  static const char *const names[] = {
      [LW_ISA_BEST] = "best",           [LW_ISA_SCALAR] = "scalar", [LW_ISA_SSE2] = "sse2",
      [LW_ISA_AVX2] = "avx2",           [LW_ISA_AVX512] = "avx512", [LW_ISA_NEON] = "neon",
      [LW_ISA_NEON_HALF] = "neon-half",
  };
  return (size_t)isa < sizeof names / sizeof *names ? names[isa] : NULL;
}

bool lw_isa_is_supported(lw_isa isa) { return lw_kernels_for(isa) != NULL; }
