/* The mean of each of many planes, a lane's worth of planes at a time. */
#include "kernels/reduction.h"

void lw_mean_planes(const lw_block *block) {
  const int32_t cells = block->axis[LW_Y].in * block->axis[LW_X].in, rest = cells % LANES;
  for (int32_t first = 0; first < block->planes; first += LANES) {
    const float *planes[LANES];
    vec sums[LANES], ends[LANES];
    UNROLLED
    for (int lane = 0; lane < LANES; lane++) {
      planes[lane] = lw_from(block->input, (size_t)lw_min(first + lane, block->planes - 1) *
                                               block->input_step[LW_CHANNEL]);
      sums[lane] = vec_splat(0);
    }
    for (int32_t at = 0; at < cells - rest;) {
      vec parts[LANES];
      UNROLLED
      for (int lane = 0; lane < LANES; lane++) parts[lane] = vec_load(planes[lane] + at);
      const int32_t end = lw_min(at + LONGEST_SUM * LANES, cells - rest);
      for (at += LANES; at < end; at += LANES) {
        UNROLLED
        for (int lane = 0; lane < LANES; lane++)
          parts[lane] = vec_add(parts[lane], vec_load(planes[lane] + at));
      }
      UNROLLED
      for (int lane = 0; lane < LANES; lane++) sums[lane] = vec_add(sums[lane], parts[lane]);
    }

    /* Transposed, each lane belongs to one plane, and the cells left over are the last vectors. */
    UNROLLED
    for (int lane = 0; lane < LANES; lane++) ends[lane] = vec_load(planes[lane] + cells - LANES);
    vec_transpose(sums);
    vec_transpose(ends);
    UNROLLED
    for (int i = 1; i < LANES; i++) {
      sums[0] = vec_add(sums[0], i < LANES - rest ? sums[i] : vec_add(sums[i], ends[i]));
    }
    const vec mean = vec_mul(sums[0], vec_splat(1.0F / (float)cells));
    if (first + LANES <= block->planes) {
      vec_store(lw_to(block->output, 0) + first, mean);
    } else {
      float means[LANES];
      vec_store(means, mean);
      for (int32_t i = first; i < block->planes; i++) lw_to(block->output, 0)[i] = means[i - first];
    }
  }
}
