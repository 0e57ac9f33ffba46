/* Direct convolution: a block's windows are the rows of a matrix, to multiply by the filter. */
#include "cpu/conv/conv.h"

bool lw_is_pointwise(const lw_axis axis[2]) {
  for (int i = LW_Y; i <= LW_X; i++) {
    if (axis[i].kernel != 1 || axis[i].stride != 1 || axis[i].pad != 0 || axis[i].in != axis[i].out)
      return false;
  }
  return true;
}

static bool taps_touch(const lw_conv_part *part) {
  return part->region.axis[LW_X].dilation == 1 &&
         part->region.input.step[LW_X] == (size_t)part->op->inputs * sizeof(float);
}

/* Copies the windows of `count` outputs of a row, which all have the taps of the first. */
static void copy_windows(const lw_conv_part *part, int32_t row, int32_t column, int32_t count,
                         float *to) {
  const lw_conv *op = part->op;
  const lw_axis *y = &part->region.axis[LW_Y], *x = &part->region.axis[LW_X];
  const lw_view *input = &part->region.input;
  const lw_range rows = lw_taps(y, row), taps = lw_taps(x, column);
  if (lw_length(rows) < y->kernel || lw_length(taps) < x->kernel) {
    op->kernels->zero(to, (size_t)count * (size_t)op->depth);
  }
  const int32_t together = taps_touch(part) ? lw_length(taps) : 1;
  lw_runs runs = {.length = (size_t)together * (size_t)op->inputs,
                  .runs = (size_t)count,
                  .from_step = input->step[LW_X] * (size_t)x->stride,
                  .to_step = (size_t)op->depth * sizeof(float)};
  for (int32_t tap_y = rows.begin; tap_y < rows.end; tap_y++) {
    for (int32_t tap_x = taps.begin; tap_x < taps.end; tap_x += together) {
      runs.from = lw_pixel(input, lw_cell(y, row, tap_y), lw_cell(x, column, tap_x));
      runs.to = to + (size_t)(tap_y * x->kernel + tap_x) * (size_t)op->inputs;
      op->kernels->to_floats[LW_FLOAT32](&runs);
    }
  }
}

void lw_copy_windows(const lw_conv_part *part, int32_t row, lw_range columns, float *to) {
  const lw_range interior = lw_interior(&part->region.axis[LW_X]);
  for (int32_t column = columns.begin, count; column < columns.end; column += count) {
    count = lw_holds(interior, column) ? lw_min(interior.end, columns.end) - column : 1;
    copy_windows(part, row, column, count, to);
    to += (size_t)count * (size_t)part->op->depth;
  }
}

/* A window's pieces are its rows, or if they have gaps its taps. */
void lw_find_pieces(const lw_conv_part *part, size_t *starts, lw_gemm *gemm) {
  const lw_axis *y = &part->region.axis[LW_Y], *x = &part->region.axis[LW_X];
  const lw_view *input = &part->region.input;
  const int32_t together = taps_touch(part) ? x->kernel : 1;
  gemm->piece_starts = starts;
  gemm->piece = (size_t)together * (size_t)part->op->inputs;
  for (int32_t row = 0; row < y->kernel; row++) {
    for (int32_t tap = 0; tap < x->kernel; tap += together)
      *starts++ = (size_t)(row * y->dilation) * input->step[LW_Y] +
                  (size_t)(tap * x->dilation) * input->step[LW_X];
  }
}

lw_gemm lw_window_product(const lw_conv_part *part) {
  const lw_conv *op = part->op;
  return (lw_gemm){.a = part->scratch,
                   .a_step = (size_t)op->depth * sizeof(float),
                   .b = op->filter + (size_t)part->group * lw_packed_floats(op, op->depth),
                   .bias = op->bias + (size_t)part->group * (size_t)op->columns,
                   .depth = (size_t)op->depth,
                   .columns = op->columns,
                   .vectors = lw_vectors_of(op, part->panels),
                   .clamp = part->clamp};
}

void lw_convolve_directly(const lw_conv_part *part) {
  const lw_conv *op = part->op;
  const lw_view *input = &part->region.input, *output = &part->region.output;
  lw_gemm gemm = lw_window_product(part);
  gemm.rows = output->size[LW_X];
  gemm.c_step = output->step[LW_X];
  size_t a_row = (size_t)gemm.rows * gemm.a_step;
  if (op->reads_in_place || lw_is_pointwise(op->geometry.axis)) {
    gemm.a = lw_pixel(input, 0, 0);
    gemm.a_step = input->step[LW_X] * (size_t)part->region.axis[LW_X].stride;
    a_row = input->step[LW_Y] * (size_t)part->region.axis[LW_Y].stride;
    if (op->reads_in_place) lw_find_pieces(part, (size_t *)part->scratch, &gemm);
  } else {
    for (int32_t row = 0; row < output->size[LW_Y]; row++) {
      lw_copy_windows(part, row, (lw_range){0, gemm.rows},
                      lw_to(part->scratch, (size_t)row * a_row));
    }
  }

  /* Rows that follow each other make one matrix. */
  const bool rows_touch = output->step[LW_Y] == (size_t)gemm.rows * gemm.c_step &&
                          a_row == (size_t)gemm.rows * gemm.a_step;
  if (rows_touch) gemm.rows *= output->size[LW_Y];
  const float *const first = gemm.a;
  for (int32_t row = 0; row < (rows_touch ? 1 : output->size[LW_Y]); row++) {
    gemm.a = lw_from(first, (size_t)row * a_row);
    gemm.c = lw_pixel(output, row, 0);
    if (part->addend) gemm.addend = lw_from(part->addend, (size_t)row * output->step[LW_Y]);
    op->kernels->multiply(&gemm);
  }
}
