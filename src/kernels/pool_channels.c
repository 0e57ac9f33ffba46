/* Small windows with channels in the lanes. */
#include "kernels/small_window.h"

/* A cache line of vectors at a time, so that pixels which share a cache set do no harm; or two,
 * where a window keeps few enough columns for the next. */
enum { CHUNK = 4, WIDE_CHUNK = 8 };

typedef struct {
  column_shape down;
  size_t across[2], input_step, output_step;
  vec weight, scale;
  vec witnesses[CHUNK];
} slider;

INLINE vec column(reduction how, int size, const float *top, int vector, slider *state) {
  /* There are as many witnesses as there are registers for. */
  vec *witness = &state->witnesses[size == 3 ? vector % 2 : vector];
  return take_column(how, size, false, top, vector * LANES, &state->down, witness);
}

/* Slides the window over `outputs` pixels for `count` vectors of channels. What a window shares
 * with the next stays in registers: all of it in `shared`, and its last column in `last`. */
INLINE void slide(reduction how, int size, int stride, int count, const float *cell, float *output,
                  int32_t outputs, slider *state) {
  vec shared[WIDE_CHUNK], last[WIDE_CHUNK];
  UNROLLED
  for (int i = 0; i < count && size == 3; i++) {
    shared[i] = column(how, size, cell, i, state);
    if (stride != 1) continue;
    last[i] = column(how, size, lw_from(cell, state->across[0]), i, state);
    shared[i] = combine_weighted(how, shared[i], last[i], state->weight);
  }
  if (stride == 1) cell = lw_from(cell, state->across[0]);
  do {
    const float *inner = stride == 2 ? lw_from(cell, state->across[0]) : cell;
    const float *outer = lw_from(inner, state->across[size - 2]);
    UNROLLED
    for (int i = 0; i < count; i++) {
      vec result = size == 3 ? shared[i] : column(how, size, inner, i, state);
      if (stride == 2)
        result = combine_weighted(how, result, column(how, size, inner, i, state), state->weight);
      const vec newest = column(how, size, outer, i, state);
      result = size == 3 ? combine_weighted(how, result, newest, state->weight)
                         : combine(how, result, newest);
      vec_store(output + i * LANES, finish(how, result, state->scale));
      shared[i] = stride == 1 ? combine(how, last[i], newest) : newest;
      last[i] = newest;
    }
    cell = size == 3 ? outer : lw_from(cell, state->input_step);
    output = lw_to(output, state->output_step);
  } while (--outputs > 0);
}

/* Memory is fastest read in order, so a few pixels go through all their chunks before the next. */
static int32_t choose_segment(const lw_block *block) {
  enum { SEGMENT_BYTES = 1024, PAGE_BYTES = 4096 };
  const size_t pixel = block->input_step[LW_X];
  const int32_t stride = block->axis[LW_X].stride;
  if (stride > 1 && pixel >= PAGE_BYTES) return 1;
  return lw_max((int32_t)(SEGMENT_BYTES / pixel) / stride, stride == 1 ? 4 : 2);
}

/* `stride` is 0 where it is not compiled in. */
INLINE vec pool_channels(reduction how, int size, int stride, const lw_block *block,
                         const stretch *rows, const stretch *columns) {
  slider state = {shape_of(rows),
                  {columns->hops[0], columns->hops[1]},
                  block->input_step[LW_X] * (size_t)block->axis[LW_X].stride,
                  block->output_step[LW_X],
                  vec_splat(columns->weight),
                  vec_splat(rows->scale * columns->scale),
                  {vec_splat(0), vec_splat(0), vec_splat(0), vec_splat(0)}};
  const size_t input_row = block->input_step[LW_Y] * (size_t)block->axis[LW_Y].stride;
  const size_t bytes = (size_t)block->channels * sizeof(float), chunk = CHUNK * sizeof(vec);
  const bool is_common = how == QUICK_MAX || how == SUM;
  const int32_t segment =
      bytes == chunk || bytes == sizeof(vec) ? columns->outputs : choose_segment(block);
  for (size_t row = 0; row < (size_t)rows->outputs; row++) {
    const float *input = lw_from(block->input, rows->input + columns->input + row * input_row);
    float *output =
        lw_to(block->output, rows->output + columns->output + row * block->output_step[LW_Y]);
    for (int32_t left = columns->outputs; left > 0; left -= segment) {
      const int32_t outputs = lw_min(left, segment);
      size_t at = 0;
      for (; how == QUICK_MAX && stride == 2 && at + 2 * chunk <= bytes; at += 2 * chunk) {
        slide(how, size, stride, WIDE_CHUNK, lw_from(input, at), lw_to(output, at), outputs,
              &state);
      }
      /* A last chunk that is mostly new moves back to overlap the one before. */
      for (; is_common && bytes >= chunk && at + chunk / 2 < bytes; at += chunk) {
        if (at > bytes - chunk) at = bytes - chunk;
        slide(how, size, stride, CHUNK, lw_from(input, at), lw_to(output, at), outputs, &state);
      }
      for (; at < bytes; at += sizeof(vec)) {
        const size_t from = at < bytes - sizeof(vec) ? at : bytes - sizeof(vec);
        slide(how, size, stride, 1, lw_from(input, from), lw_to(output, from), outputs, &state);
      }
      input = lw_from(input, state.input_step * (size_t)outputs);
      output = lw_to(output, state.output_step * (size_t)outputs);
    }
  }
  const vec *witnesses = state.witnesses;
  return vec_add(vec_add(witnesses[0], witnesses[1]), vec_add(witnesses[2], witnesses[3]));
}

DEFINE_PATCHES(size_2, true, pool_channels, 2, 0);
DEFINE_PATCHES(size_3_stride_1, true, pool_channels, 3, 1);
DEFINE_PATCHES(size_3_stride_2, true, pool_channels, 3, 2);

void lw_pool_channels(const lw_block *block) {
  const lw_axis *x = &block->axis[LW_X];
  patch_function *const *table = x->stride == 1 ? size_3_stride_1 : size_3_stride_2;
  for (int32_t row = 0; row < block->axis[LW_Y].out;) {
    const stretch rows = cut_stretch(block, LW_Y, row);
    /* The interior goes first, as it reads memory in order and leaves the edges in cache. */
    for (int32_t done = 0, start = lw_interior(x).begin; done < x->out;) {
      const stretch columns = cut_stretch(block, LW_X, (start + done) % x->out);
      pool_patch(x->kernel == 2 ? size_2 : table, block, &rows, &columns);
      done += columns.outputs;
    }
    row += rows.outputs;
  }
}
