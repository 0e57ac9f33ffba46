#include "kernels/isa.h"

static void clamp_run(float *run, size_t length, const lw_clamp *clamp) {
  const vec min = vec_splat(clamp->min), max = vec_splat(clamp->max);
  size_t i = 0;
  for (; i + LANES <= length; i += LANES)
    vec_store(run + i, vec_clamp(vec_load(run + i), min, max));
  for (; i < length; i++) run[i] = vec_first(vec_clamp(vec_splat(run[i]), min, max));
}

void lw_clamp_block(const lw_block *block) {
  const size_t *step = block->output_step;
  size_t length = (size_t)block->channels, runs = (size_t)block->axis[LW_X].out;
  if (step[LW_X] == length * sizeof(float)) {
    length *= runs;
    runs = 1;
  }
  for (size_t plane = 0; plane < (size_t)block->planes; plane++) {
    for (size_t row = 0; row < (size_t)block->axis[LW_Y].out; row++) {
      float *line = lw_to(block->output, plane * step[LW_CHANNEL] + row * step[LW_Y]);
      for (size_t run = 0; run < runs; run++)
        clamp_run(lw_to(line, run * step[LW_X]), length, &block->clamp);
    }
  }
}
