#include "graph/geometry.h"

#include <math.h>

static const char *const axis_names[] = {"height", "width"};

lw_status lw_check_shape(lw_report *report, const char *name, const int32_t *shape, int32_t rank) {
  int64_t count = 1;
  for (int32_t i = 0; i < rank; i++) {
    if (shape[i] < 1)
      return LW_REFUSE(report, "%s shape %R must hold sizes of 1 or more", name, shape, rank);
    count = lw_capped(count * shape[i]);
  }
  if (count < LW_SIZE_LIMIT) return LW_OK;
  return lw_fail(report, LW_OUT_OF_MEMORY,
                 "%s shape %R is past the memory limit: a tensor must have under 2^29 values (2 "
                 "GiB of floats)",
                 name, shape, rank);
}

lw_status lw_check_axis(lw_report *report, const lw_tensor_type *type, int32_t *axis) {
  if (*axis < -type->rank || *axis >= type->rank)
    return LW_REFUSE(report, "axis %d is not one of shape %T", *axis, type);
  if (*axis < 0) *axis += type->rank;
  return LW_OK;
}

lw_status lw_check_clamp(lw_report *report, lw_clamp clamp) {
  if (!clamp.enabled || clamp.min <= clamp.max) return LW_OK;
  return LW_REFUSE(report, "activation min must be a number no larger than max");
}

lw_clamp lw_full_clamp(lw_clamp clamp) {
  return clamp.enabled ? clamp : (lw_clamp){false, -INFINITY, INFINITY};
}

lw_status lw_check_choice(lw_report *report, const char *name, int value, int last) {
  if (value >= 0 && value <= last) return LW_OK;
  return LW_REFUSE(report, "%s must be from 0 to %d, not %d", name, last, value);
}

size_t lw_count(const int32_t *shape, int32_t rank) {
  size_t count = 1;
  for (int32_t i = 0; i < rank; i++) count *= (size_t)shape[i];
  return count;
}

size_t lw_tensor_bytes(const lw_tensor_type *type) {
  return lw_count(type->shape, type->rank) * lw_element_bytes(type->dtype);
}

const char *lw_layout_name(lw_layout layout) { return layout == LW_LAYOUT_NCHW ? "nchw" : "nhwc"; }

int32_t lw_channels(const int32_t shape[4], lw_layout layout) {
  return shape[lw_dimension_of(layout, LW_CHANNEL)];
}

lw_status lw_settle_layout(lw_op_request *request, lw_layout named) {
  lw_layout *own = &request->input.layout;
  if (request->input.rank != 4)
    return LW_REFUSE(request->report, "input shape %T must have the four sizes of an image",
                     &request->input);
  LW_TRY(lw_check_choice(request->report, "layout", (int)named, LW_LAYOUT_NCHW));
  if (*own == LW_LAYOUT_DEFAULT) *own = named == LW_LAYOUT_DEFAULT ? LW_LAYOUT_NHWC : named;
  if (named != LW_LAYOUT_DEFAULT && named != *own) {
    return LW_REFUSE(request->report,
                     "layout '%s' contradicts the input's own layout '%s'; leave the option out",
                     lw_layout_name(named), lw_layout_name(*own));
  }
  return LW_OK;
}

static lw_status check_range(lw_report *report, const char *name, int index, int32_t value,
                             int32_t least) {
  if (value >= least && value < LW_SIZE_LIMIT) return LW_OK;
  return LW_REFUSE(report, "%s along the %s must be from %d to %d, not %d", name, axis_names[index],
                   least, LW_SIZE_LIMIT - 1, value);
}

/* Fills in an axis whose `in` is set. */
static lw_status slide_axis(lw_report *report, const lw_window *window,
                            const lw_window_options *options, int index, lw_axis *axis) {
  axis->kernel = window->size[index];
  axis->stride = options->strides[index] ? options->strides[index] : window->default_strides[index];
  axis->dilation = options->dilations[index] ? options->dilations[index] : 1;
  LW_TRY(check_range(report, window->name, index, axis->kernel, 1));
  LW_TRY(check_range(report, "strides", index, axis->stride, 1));
  LW_TRY(check_range(report, "dilations", index, axis->dilation, 1));
  LW_TRY(check_range(report, "padding", index, options->pad_before[index], 0));
  LW_TRY(check_range(report, "padding", index, options->pad_after[index], 0));

  const int64_t span = (int64_t)(axis->kernel - 1) * axis->dilation + 1;
  int64_t before = options->pad_before[index];
  int64_t padded = before + axis->in + options->pad_after[index];
  if (options->padding != LW_PADDING_EXPLICIT) {
    if (padded != axis->in) return LW_REFUSE(report, "'same' padding takes no explicit amounts");
    const int64_t needed = (int64_t)((axis->in - 1) / axis->stride * axis->stride) + span;
    if (needed > padded) padded = needed;
    before = (padded - axis->in + (options->padding == LW_PADDING_SAME_LOWER)) / 2;
  }
  if (padded >= LW_SIZE_LIMIT || span >= LW_SIZE_LIMIT) {
    return lw_fail(report, LW_OUT_OF_MEMORY,
                   "with its padding and dilations, the %s must stay under %d", axis_names[index],
                   LW_SIZE_LIMIT);
  }

  axis->pad = (int32_t)before;
  axis->padded = (int32_t)padded;
  const int32_t room = (int32_t)(padded - span) + axis->stride;
  axis->out = lw_max(room, 0) / axis->stride;
  const bool is_inexact = room > 0 && room % axis->stride != 0;
  if (window->ceil && is_inexact && lw_cell(axis, axis->out, 0) < axis->in) axis->out++;
  if (axis->out > 0) return LW_OK;
  return LW_REFUSE(
      report,
      "%s spans %d cells, more than the input's padded %s of %d; add padding, or check "
      "the layout",
      window->name, (int32_t)span, axis_names[index], (int32_t)padded);
}

static void fold_margins(lw_op_request *request, lw_geometry *geometry) {
  const int32_t *before = request->margins->before, *after = request->margins->after;
  const int channel = lw_dimension_of(geometry->layout, LW_CHANNEL);
  request->folds_margins = !(before[0] || after[0] || before[channel] || after[channel]);
  for (int index = LW_Y; index <= LW_X && request->folds_margins; index++) {
    const int dimension = lw_dimension_of(geometry->layout, index);
    geometry->axis[index].in -= before[dimension] + after[dimension];
    geometry->axis[index].pad += before[dimension];
  }
}

lw_status lw_slide_window(lw_op_request *request, const lw_window *window,
                          const lw_window_options *options, lw_geometry *geometry) {
  const lw_tensor_type *input = &request->input;
  *geometry = (lw_geometry){.layout = input->layout,
                            .dtype = input->dtype,
                            .batch = input->shape[0],
                            .channels = lw_channels(input->shape, input->layout),
                            .output_channels = window->output_channels,
                            .clamp = lw_full_clamp(options->clamp)};
  LW_TRY(lw_check_clamp(request->report, options->clamp));
  LW_TRY(lw_check_choice(request->report, "padding", (int)options->padding, LW_PADDING_SAME_LOWER));

  request->output = *input;
  request->output.shape[lw_dimension_of(input->layout, LW_CHANNEL)] = window->output_channels;
  for (int index = LW_Y; index <= LW_X; index++) {
    const int dimension = lw_dimension_of(input->layout, index);
    geometry->axis[index].in = input->shape[dimension];
    LW_TRY(slide_axis(request->report, window, options, index, &geometry->axis[index]));
    request->output.shape[dimension] = geometry->axis[index].out;
  }
  if (request->margins) fold_margins(request, geometry);
  return lw_check_shape(request->report, "output", request->output.shape, 4);
}
