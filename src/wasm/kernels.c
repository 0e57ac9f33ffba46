/* A module holds one set of kernels, and the loader has already chosen the module. */
#include "kernels/kernels.h"

extern const lw_kernels lw_table;

const lw_kernels *lw_kernels_for(lw_isa isa) {
  (void)isa;
  return &lw_table;
}

lw_block_kernel *lw_half_depthwise_for(lw_isa isa) {
  (void)isa;
  return NULL;
}
