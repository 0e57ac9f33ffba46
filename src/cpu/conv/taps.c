/* Direct convolution one tap at a time, for dilations so wide that most of each window is padding.
 * A tap is a 1x1 convolution of the rectangle of outputs for which it falls on the input. */
#include "cpu/conv/conv.h"
#include "cpu/map/epilogue.h"

static lw_range outputs_of_tap(const lw_axis *axis, int32_t tap) {
  return lw_inside(lw_cell(axis, 0, tap), axis->stride, axis->out, axis->in);
}

/* The share of an axis's taps that fall on the input, or infinity unless the middle one always
 * does. That one goes first, and starts every sum. */
static float useful_share(const lw_axis *axis) {
  float useful = 0;
  for (int32_t tap = 0; tap < axis->kernel; tap++)
    useful += (float)lw_length(outputs_of_tap(axis, tap));
  const bool middle_serves_all = lw_length(outputs_of_tap(axis, axis->kernel / 2)) == axis->out;
  return middle_serves_all ? useful / (float)axis->kernel / (float)axis->out : __builtin_inff();
}

/* Sums are added to in place, which a ragged last vector would do twice. */
bool lw_should_go_by_taps(const lw_conv *op) {
  enum { FEWEST_INPUTS = 32, NARROWEST_DILATION = 4 };
  const lw_axis *axis = op->geometry.axis;
  return axis[LW_X].dilation >= NARROWEST_DILATION && op->inputs >= FEWEST_INPUTS &&
         op->outputs % op->kernels->lanes == 0 &&
         useful_share(&axis[LW_Y]) * useful_share(&axis[LW_X]) < 0.8F;
}

static void add_tap(const lw_conv_part *part, int32_t tap, bool is_first) {
  const lw_conv *op = part->op;
  const lw_axis *y = &part->region.axis[LW_Y], *x = &part->region.axis[LW_X];
  const lw_view *input = &part->region.input, *output = &part->region.output;
  const int32_t tap_y = tap / x->kernel, tap_x = tap % x->kernel;
  const lw_range rows = outputs_of_tap(y, tap_y), columns = outputs_of_tap(x, tap_x);
  const lw_gemm whole = lw_window_product(part);
  lw_gemm gemm = {.bias = is_first ? whole.bias : NULL,
                  .a_step = input->step[LW_X] * (size_t)x->stride,
                  .c_step = output->step[LW_X],
                  .depth = (size_t)op->inputs,
                  .rows = lw_length(columns),
                  .columns = op->columns};
  for (int32_t first = whole.vectors.begin, width; gemm.rows > 0 && first < whole.vectors.end;
       first += width) {
    width = lw_panel_width(op->kernels->panel_vectors, op->vectors - first);
    gemm.vectors = (lw_range){first, first + width};
    /* The product skips the panels before `first` as if they were only one tap deep. */
    const int32_t skipped_rows = first * (op->depth - op->inputs) + tap * op->inputs * width;
    gemm.b = whole.b + (size_t)skipped_rows * (size_t)op->kernels->lanes;
    for (int32_t row = rows.begin; row < rows.end; row++) {
      gemm.a = lw_pixel(input, lw_cell(y, row, tap_y), lw_cell(x, columns.begin, tap_x));
      gemm.c = lw_pixel(output, row, columns.begin);
      gemm.addend = is_first ? NULL : gemm.c;
      op->kernels->multiply(&gemm);
    }
  }
}

void lw_convolve_by_taps(const lw_conv_part *part) {
  const int32_t height = part->region.axis[LW_Y].kernel, width = part->region.axis[LW_X].kernel;
  const int32_t middle = height / 2 * width + width / 2;
  for (int32_t turn = 0; turn < height * width; turn++)
    add_tap(part, (middle + turn) % (height * width), turn == 0);
  if (part->clamp.enabled)
    lw_clamp_view(part->op->kernels, part->clamp, &part->region.output,
                  lw_columns_of(part->op, part->panels));
}
