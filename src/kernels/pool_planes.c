/* Small windows over planes, with neighbouring outputs of a row in the lanes. A row's last vector
 * ends with the row, and may overlap the one before. */
#include "kernels/small_window.h"

typedef struct {
  const float *input;
  const float *last_cell; /* of the last window, or the one before if that is padding */
  float *output, *last_output;
  bool pads_left, pads_right;
  column_shape down;
  vec first_scale, scale, last_scale;
  vec witnesses[2];
} plane_row;

INLINE vec columns_at(reduction how, int size, const float *cells, int vector, plane_row *row) {
  return take_column(how, size, false, cells, vector * LANES, &row->down, &row->witnesses[vector]);
}

INLINE vec one_column(reduction how, int size, bool is_padding, const float *cell, plane_row *row) {
  if (is_padding) return vec_splat(identity(how));
  return take_column(how, size, true, cell, 0, &row->down, &row->witnesses[1]);
}

/* Two vectors of cells, split into evens and odds, are two taps of each window. The third is one of
 * those moved by a lane. */
INLINE void pool_strided_row(reduction how, int size, plane_row *row) {
  vec before = one_column(how, size, size == 2 || row->pads_left, row->input, row),
      scale = row->first_scale;
  const float *cells = row->input + (size == 3 && !row->pads_left);
  for (float *to = row->output; to < row->last_output; to += LANES, cells += 2 * LANES) {
    const vec low = columns_at(how, size, cells, 0, row),
              high = columns_at(how, size, cells, 1, row);
    const vec odds = vec_odds(low, high), pair = combine(how, vec_evens(low, high), odds);
    vec_store(
        to, finish(how, size == 3 ? combine(how, pair, vec_shift_in(before, odds)) : pair, scale));
    before = odds;
    scale = row->scale;
  }

  cells = row->last_cell - 2 * LANES + (size == 2 || row->pads_right);
  const vec low = columns_at(how, size, cells, 0, row), high = columns_at(how, size, cells, 1, row);
  const vec evens = vec_evens(low, high);
  vec result = vec_odds(low, high);
  if (size == 3 || !row->pads_right) result = combine(how, result, evens);
  if (size == 3 || row->pads_right) {
    const vec after = one_column(how, size, size == 2 || row->pads_right, row->last_cell, row);
    result = combine(how, result, vec_shift_out(evens, after));
  }
  vec_store(row->last_output, finish(how, result, row->last_scale));
}

/* A vector of cells is one tap of each window, and the others are it moved by a lane or two. A
 * window that is 2 wide has only the middle and the right tap. */
INLINE void pool_unstrided_row(reduction how, int size, plane_row *row) {
  const float *cells = row->input + (size == 3 && !row->pads_left);
  vec middle = one_column(how, size, size == 2 || row->pads_left, row->input, row);
  vec right = one_column(how, size, false, cells++, row), scale = row->first_scale;
  for (float *to = row->output; to < row->last_output; to += LANES, cells += LANES) {
    const vec next_right = columns_at(how, size, cells, 0, row),
              next_middle = vec_shift_in(right, next_right);
    vec result = combine(how, next_middle, next_right);
    if (size == 3) result = combine(how, result, vec_shift_in(middle, next_middle));
    vec_store(to, finish(how, result, scale));
    middle = next_middle;
    right = next_right;
    scale = row->scale;
  }

  cells = row->last_cell - LANES - !row->pads_right + (size == 2);
  vec result = middle = columns_at(how, size, cells, 0, row);
  if (size == 3) {
    middle = vec_shift_out(middle, one_column(how, size, false, cells + LANES, row));
    result = combine(how, result, middle);
  }
  right = vec_shift_out(middle, one_column(how, size, row->pads_right, row->last_cell, row));
  vec_store(row->last_output, finish(how, combine(how, result, right), row->last_scale));
}

INLINE vec pool_planes(reduction how, int size, int stride, const lw_block *block,
                       const stretch *rows, const stretch *whole_rows) {
  (void)whole_rows;
  const lw_axis *x = &block->axis[LW_X];
  const size_t input_row = block->input_step[LW_Y] * (size_t)block->axis[LW_Y].stride;
  const int32_t last_tap = lw_cell(x, x->out - 1, size - 1);
  const size_t last_cell = (size_t)lw_min(last_tap, x->in - 1),
               last_output = (size_t)(x->out - LANES);
  plane_row row = {.pads_left = x->pad > 0,
                   .pads_right = last_tap >= x->in,
                   .down = shape_of(rows),
                   .witnesses = {vec_splat(0), vec_splat(0)}};
  if (how == SUM) {
    row.scale = vec_splat(rows->scale / (float)size);
    row.first_scale = vec_shift_in(vec_splat(rows->scale / divisor(block, LW_X, 0)), row.scale);
    row.last_scale =
        vec_shift_out(row.scale, vec_splat(rows->scale / divisor(block, LW_X, x->out - 1)));
  }
  for (size_t plane = 0; plane < (size_t)block->planes; plane++) {
    row.input = lw_from(block->input, rows->input + plane * block->input_step[LW_CHANNEL]);
    row.output = lw_to(block->output, rows->output + plane * block->output_step[LW_CHANNEL]);
    for (int32_t left = rows->outputs; left > 0; left--) {
      row.last_cell = row.input + last_cell;
      row.last_output = row.output + last_output;
      if (stride == 2) {
        pool_strided_row(how, size, &row);
      } else {
        pool_unstrided_row(how, size, &row);
      }
      row.input = lw_from(row.input, input_row);
      row.output = lw_to(row.output, block->output_step[LW_Y]);
    }
  }
  return vec_add(row.witnesses[0], row.witnesses[1]);
}

DEFINE_PATCHES(size_2_stride_1, false, pool_planes, 2, 1);
DEFINE_PATCHES(size_2_stride_2, false, pool_planes, 2, 2);
DEFINE_PATCHES(size_3_stride_1, false, pool_planes, 3, 1);
DEFINE_PATCHES(size_3_stride_2, false, pool_planes, 3, 2);

void lw_pool_planes(const lw_block *block) {
  const lw_axis *x = &block->axis[LW_X];
  static patch_function *const *const tables[2][2] = {{size_2_stride_1, size_2_stride_2},
                                                      {size_3_stride_1, size_3_stride_2}};
  for (int32_t row = 0; row < block->axis[LW_Y].out;) {
    const stretch rows = cut_stretch(block, LW_Y, row);
    pool_patch(tables[x->kernel - 2][x->stride - 1], block, &rows, NULL);
    row += rows.outputs;
  }
}
