/* Operators whose results are weighted sums of inputs that other tensors choose. */
#include "graph/rules.h"

lw_status lw_resample_rule(lw_call *call) {
  const int32_t *taps = call->inputs[1]->type.shape;
  LW_TRY(lw_check_axis(call->report, call->results, &call->attributes->axis));
  LW_TRY(lw_check_input(call, 1, "indices", LW_INT32, (int32_t[]){-1, -1}, 2));
  LW_TRY(lw_check_input(call, 2, "weights", LW_FLOAT32, taps, 2));
  const int32_t axis = call->attributes->axis;
  const lw_lines lines = lw_lines_of(call->results, axis, 1);
  if (lines.length == 0 && lw_count(taps, 2) > 0)
    return LW_REFUSE(call->report, "axis %d has no elements to choose from", axis);
  call->results->shape[axis] = taps[0];
  call->operations = (double)(lines.outer * lines.inner) * lw_count(taps, 2);
  return LW_OK;
}

/* The recipe has made the image NHWC. */
lw_status lw_grid_sample_rule(lw_call *call) {
  const lw_attributes *attributes = call->attributes;
  const int32_t *grid = call->inputs[1]->type.shape;
  int32_t *shape = call->results->shape;
  LW_TRY(lw_check_input(call, 1, "a grid", LW_FLOAT32, (int32_t[]){shape[0], -1, -1, 2}, 4));
  LW_TRY(lw_check_choice(call->report, "interpolation", (int)attributes->interpolation,
                         LW_INTERPOLATION_CUBIC));
  LW_TRY(lw_check_choice(call->report, "border", (int)attributes->border, LW_BORDER_REFLECT));
  LW_TRY(lw_check_choice(call->report, "corners", (int)attributes->corners, LW_CORNERS_ALIGN));
  if (lw_count(shape + 1, 2) == 0)
    return LW_REFUSE(call->report, "the image has no pixels to choose from");
  shape[1] = grid[1];
  shape[2] = grid[2];
  const double taps = attributes->interpolation == LW_INTERPOLATION_CUBIC ? 16 : 4;
  call->operations = taps * lw_count(grid, 3) * shape[3];
  return LW_OK;
}
