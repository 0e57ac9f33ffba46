/* Stands in for src/native/platform.c, so that only the scalar kernels need compiling. */
#include "kernels/kernels.h"

extern const lw_kernels lw_scalar_table;

const lw_kernels *lw_kernels_for(lw_isa isa) {
  return isa == LW_ISA_BEST || isa == LW_ISA_SCALAR ? &lw_scalar_table : NULL;
}

lw_block_kernel *lw_half_depthwise_for(lw_isa isa) {
  (void)isa;
  return NULL;
}
