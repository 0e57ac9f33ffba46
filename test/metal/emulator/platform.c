/* Stands in for src/native/platform.c, so that only one set of kernels needs compiling. */
#include "kernels/kernels.h"

extern const lw_kernels lw_only_table;

const lw_kernels *lw_kernels_for(lw_isa isa) { return isa == LW_ISA_BEST ? &lw_only_table : NULL; }

lw_block_kernel *lw_half_depthwise_for(lw_isa isa) {
  (void)isa;
  return NULL;
}
