#include "kernels/isa.h"

const lw_kernels *lw_best_kernels(void) {
  static const lw_kernels kernels = {
      .lanes = LANES,
      .depthwise = lw_depthwise,
      .maxpool = lw_maxpool,
      .avgpool = lw_avgpool,
      .mean_planes = lw_mean_planes,
      .maxpool_channels = lw_maxpool_channels,
      .maxpool_planes = lw_maxpool_planes,
      .clamp = lw_clamp_block,
      .interleave = lw_interleave,
      .deinterleave = lw_deinterleave,
      .repeat = lw_repeat,
      .pack_vectors = lw_pack_vectors,
  };
  return &kernels;
}
