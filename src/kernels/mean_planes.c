/* The mean of each of many planes, a lane's worth of planes at a time. */
#include "kernels/reduction.h"

/* All ones in the last `count` lanes. */
INLINE word_lanes last_lanes(int32_t count) {
  word_lanes mask;
  UNROLLED
  for (int lane = 0; lane < LANES; lane++) mask[lane] = lane < LANES - count ? 0 : UINT32_MAX;
  return mask;
}

/* Adds the vectors between two offsets of each plane, which are an even number. */
INLINE void add_vectors(vec sums[LANES], const float *const planes[LANES], size_t at, size_t end) {
  do {
    UNROLLED
    for (int lane = 0; lane < LANES; lane++) {
      const float *cells = lw_from(planes[lane], at);
      sums[lane] = vec_add(sums[lane], vec_add(vec_load(cells), vec_load(cells + LANES)));
      KEEP_ORDER(sums[lane]);
    }
  } while ((at += 2 * sizeof(vec)) != end);
}

void lw_mean_planes(const lw_block *block) {
  const int32_t cells = block->axis[LW_Y].in * block->axis[LW_X].in;
  const size_t pairs = (size_t)cells / 2 / LANES * 2 * sizeof(vec),
               step = block->input_step[LW_CHANNEL];
  const bool has_single = cells / LANES % 2;
  const word_lanes rest = last_lanes(cells % LANES);
  const vec scale = vec_splat(block->pooling == LW_SUM ? 1 : 1.0F / (float)cells);
  const float *plane = block->input, *const last =
                                         lw_from(plane, (size_t)(block->planes - 1) * step);
  float *output = block->output;
  for (int32_t left = block->planes; left > 0; left -= LANES, output += LANES) {
    const float *planes[LANES];
    vec sums[LANES];
    UNROLLED
    for (int lane = 0; lane < LANES; lane++) {
      planes[lane] = plane;
      sums[lane] = from_bits(to_bits(vec_load(plane + cells - LANES)) & rest);
      if (plane != last) plane = lw_from(plane, step);
    }
    UNROLLED
    for (int lane = 0; lane < LANES && has_single; lane++)
      sums[lane] = vec_add(sums[lane], vec_load(lw_from(planes[lane], pairs)));
    for (size_t at = 0, end; at < pairs; at = end) {
      vec parts[LANES];
      UNROLLED
      for (int lane = 0; lane < LANES; lane++) parts[lane] = vec_splat(0);
      end = pairs - at < LONGEST_SUM * sizeof(vec) ? pairs : at + LONGEST_SUM * sizeof(vec);
      add_vectors(parts, planes, at, end);
      UNROLLED
      for (int lane = 0; lane < LANES; lane++) sums[lane] = vec_add(sums[lane], parts[lane]);
    }

    /* Transposed, each lane belongs to one plane. */
    vec_transpose(sums);
    UNROLLED
    for (int i = 1; i < LANES; i++) sums[0] = vec_add(sums[0], sums[i]);
    float means[LANES];
    vec_store(left < LANES ? means : output, vec_mul(sums[0], scale));
    for (int32_t i = 0; left < LANES && i < left; i++) output[i] = means[i];
  }
}
