/* Calls that sum over neighbours, in the forms that vectors suit. */
#include "graph/recipes.h"

/* Vectors run along the axes after the resampled one. If there are none, the others go there. */
lw_tensor *lw_resample_recipe(lw_graph *graph, const lw_call *call) {
  lw_tensor *x = call->inputs[0];
  int32_t axis = call->attributes->axis;
  if (lw_note(graph, lw_check_axis(call->report, &x->type, &axis)) != LW_OK) return x;
  const lw_lines lines = lw_lines_of(&x->type, axis, 1);
  if (lines.inner != 1 || lines.outer < 4)
    return lw_emit(graph, LW_OP_RESAMPLE, call->inputs, 3, call->attributes);

  const lw_list swap = {2, {1, 0}};
  lw_tensor *rows = lw_emit_reshape(graph, x, (lw_list){2, {lines.outer, lines.length}});
  lw_tensor *inputs[] = {lw_emit_transpose(graph, rows, swap), call->inputs[1], call->inputs[2]};
  lw_tensor *columns = lw_emit(graph, LW_OP_RESAMPLE, inputs, 3, NULL);
  lw_list shape = lw_shape_of(&x->type);
  shape.at[axis] = columns->type.shape[0];
  return lw_emit_reshape(graph, lw_emit_transpose(graph, columns, swap), shape);
}

/* The node runs channels-last. Passes cancel these transposes against those of its neighbours. */
lw_tensor *lw_grid_sample_recipe(lw_graph *graph, const lw_call *call) {
  lw_tensor *x = call->inputs[0];
  if (x->type.rank != 4) {
    lw_note(graph, LW_REFUSE(call->report, "input shape %T must have the four sizes of an image",
                             &x->type));
    return x;
  }
  const bool is_planar = call->attributes->layout != LW_LAYOUT_NHWC;
  if (is_planar) x = lw_emit_transpose(graph, x, (lw_list){4, {0, 2, 3, 1}});
  x = lw_emit(graph, LW_OP_GRID_SAMPLE, (lw_tensor *[]){x, call->inputs[1]}, 2, call->attributes);
  if (is_planar) x = lw_emit_transpose(graph, x, (lw_list){4, {0, 3, 1, 2}});
  if (graph->status == LW_OK) x->type.layout = is_planar ? LW_LAYOUT_NCHW : LW_LAYOUT_NHWC;
  return x;
}

/* The sums are an average pooling, of an image whose width is the axis. */
lw_tensor *lw_response_norm_recipe(lw_graph *graph, const lw_call *call) {
  const lw_attributes *norm = call->attributes;
  lw_tensor *x = call->inputs[0];
  int32_t axis = norm->axis;
  if (lw_note(graph, lw_check_axis(call->report, &x->type, &axis)) != LW_OK) return x;
  if (norm->before[0] < 0 || norm->after[0] < 0)
    lw_note(graph, LW_REFUSE(call->report, "a count of neighbours must not be negative"));
  if (graph->status != LW_OK || lw_elements(&x->type) == 0) return x;

  const lw_lines lines = lw_lines_of(&x->type, axis, 1);
  const int32_t before = lw_min(norm->before[0], lines.length - 1),
                after = lw_min(norm->after[0], lines.length - 1), window = before + 1 + after;
  lw_tensor *y = lw_emit_binary(graph, LW_OP_MUL, x, x);
  y = lw_emit_reshape(graph, y, (lw_list){4, {1, lines.outer, lines.length, lines.inner}});
  y = lw_emit_unary(graph, LW_OP_AVGPOOL, y,
                    &(lw_attributes){.layout = LW_LAYOUT_NHWC,
                                     .window = {1, window},
                                     .strides = {1, 1},
                                     .before = {0, before},
                                     .after = {0, after},
                                     .count_padding = true});
  y = lw_emit_reshape(graph, y, lw_shape_of(&x->type));
  y = lw_emit_binary(graph, LW_OP_MUL, y, lw_add_scalar(graph, norm->alpha * (float)window));
  y = lw_emit_binary(graph, LW_OP_ADD, y, lw_emit_reshape(graph, call->inputs[1], (lw_list){0}));
  /* A logarithm is much quicker than a power, but needs a positive base. */
  float bias = 0;
  const bool is_positive =
      lw_read_scalar(graph, call->inputs[1], &bias) && bias > 0 && norm->alpha >= 0;
  if (is_positive) y = lw_emit_unary(graph, LW_OP_LOG, y, NULL);
  y = lw_emit_binary(graph, is_positive ? LW_OP_MUL : LW_OP_POW, y,
                     lw_add_scalar(graph, -norm->beta));
  if (is_positive) y = lw_emit_unary(graph, LW_OP_EXP, y, NULL);
  return lw_emit_binary(graph, LW_OP_MUL, y, x);
}
