#include "graph/geometry.h"

static const char *const axis_names[] = {"height", "width"};

static lw_status check_range(lw_report *report, const char *name, int index, int32_t value,
                             int32_t least) {
  if (value >= least && value < LW_SIZE_LIMIT) return LW_OK;
  return LW_REFUSE(report, "%s along the %s must be from %d to %d, not %d", name, axis_names[index],
                   least, LW_SIZE_LIMIT - 1, value);
}

/* `window` has been spelt out. */
static lw_axis axis_of(const lw_attributes *window, int index, int32_t in, int32_t out) {
  return (lw_axis){in,
                   out,
                   window->window[index],
                   window->strides[index],
                   window->dilations[index],
                   window->before[index],
                   window->before[index] + in + window->after[index]};
}

static lw_status slide_axis(const lw_call *call, const char *name, int index, int32_t in,
                            lw_axis *axis) {
  lw_report *report = call->report;
  lw_attributes *window = call->attributes;
  const int32_t stride = window->strides[index];
  LW_TRY(check_range(report, name, index, window->window[index], 1));
  LW_TRY(check_range(report, "strides", index, stride, 1));
  LW_TRY(check_range(report, "dilations", index, window->dilations[index], 1));
  LW_TRY(check_range(report, "padding", index, window->before[index], 0));
  LW_TRY(check_range(report, "padding", index, window->after[index], 0));

  const int64_t span = (int64_t)(window->window[index] - 1) * window->dilations[index] + 1;
  int64_t before = window->before[index], padded = before + in + window->after[index];
  if (window->padding != LW_PADDING_EXPLICIT) {
    if (padded != in) return LW_REFUSE(report, "'same' padding takes no explicit amounts");
    const int64_t needed = (int64_t)((in - 1) / stride * stride) + span;
    if (needed > padded) padded = needed;
    before = (padded - in + (window->padding == LW_PADDING_SAME_LOWER)) / 2;
  }
  if (padded >= LW_SIZE_LIMIT || span >= LW_SIZE_LIMIT) {
    return lw_fail(report, LW_OUT_OF_MEMORY,
                   "with its padding and dilations, the %s must stay under %d", axis_names[index],
                   LW_SIZE_LIMIT);
  }
  window->before[index] = (int32_t)before;
  window->after[index] = (int32_t)(padded - before - in);

  const int32_t room = (int32_t)(padded - span) + stride;
  *axis = axis_of(window, index, in, lw_max(room, 0) / stride);
  const bool is_inexact = room > 0 && room % stride != 0;
  if (window->ceil && is_inexact && lw_cell(axis, axis->out, 0) < in) axis->out++;
  if (axis->out > 0) return LW_OK;
  return LW_REFUSE(
      report,
      "%s spans %d cells, more than the input's padded %s of %d; add padding, or check "
      "the layout",
      name, (int32_t)span, axis_names[index], (int32_t)padded);
}

lw_status lw_slide_window(const lw_call *call, const char *name, const int32_t default_strides[2],
                          lw_axis axis[2]) {
  lw_attributes *window = call->attributes;
  for (int index = LW_Y; index <= LW_X; index++) {
    int32_t *size = &call->results->shape[lw_dimension_of(window->layout, index)];
    if (window->strides[index] == 0) window->strides[index] = default_strides[index];
    if (window->dilations[index] == 0) window->dilations[index] = 1;
    LW_TRY(slide_axis(call, name, index, *size, &axis[index]));
    *size = axis[index].out;
  }
  window->padding = LW_PADDING_EXPLICIT;
  return LW_OK;
}

lw_geometry lw_geometry_of(const lw_node *node) {
  const lw_tensor_type *input = &node->inputs[0]->type, *output = &node->outputs[0]->type;
  const lw_attributes *window = node->attributes;
  lw_geometry geometry = {.layout = LW_LAYOUT_NHWC,
                          .dtype = input->dtype,
                          .batch = 1,
                          .channels = lw_width(input),
                          .output_channels = lw_width(output),
                          .input_pitch = lw_pitch(node->inputs[0]),
                          .output_pitch = lw_pitch(node->outputs[0]),
                          .clamp = lw_full_clamp(window->clamp)};
  if (node->kind == LW_OP_DENSE) {
    geometry.axis[LW_Y] = lw_pointwise_axis(1);
    geometry.axis[LW_X] = lw_pointwise_axis(lw_count(input->shape, input->rank - 1));
    return geometry;
  }
  geometry.layout = window->layout;
  geometry.batch = input->shape[0];
  geometry.channels = lw_channels(input->shape, window->layout);
  geometry.output_channels = lw_channels(output->shape, window->layout);
  for (int index = LW_Y; index <= LW_X; index++) {
    const int dimension = lw_dimension_of(window->layout, index);
    geometry.axis[index] =
        axis_of(window, index, input->shape[dimension], output->shape[dimension]);
  }
  return geometry;
}

bool lw_suits_winograd(const lw_axis axis[2]) {
  const lw_axis *y = &axis[LW_Y], *x = &axis[LW_X];
  return (x->kernel == 3 || x->kernel == 5) && y->kernel == x->kernel && y->stride == 1 &&
         x->stride == 1 && y->dilation == 1 && x->dilation == 1;
}
