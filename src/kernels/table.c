#include "kernels/isa.h"

const lw_kernels *lw_best_kernels(void) {
  static const lw_kernels kernels = {
      .lanes = LANES,
      .depthwise = lw_depthwise,
      .maxpool = lw_maxpool,
      .interleave = lw_interleave,
      .deinterleave = lw_deinterleave,
      .repeat = lw_repeat,
      .pack_vectors = lw_pack_vectors,
  };
  return &kernels;
}
