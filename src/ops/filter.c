#include "ops/filter.h"

static const char *const order_names[] = {
    [LW_FILTER_HWIO] = "hwio", [LW_FILTER_OIHW] = "oihw", [LW_FILTER_OHWI] = "ohwi"};

static const char *const depthwise_shapes[] = {[LW_FILTER_HWIO] = "[kh, kw, C, M]",
                                               [LW_FILTER_OIHW] = "[C*M, 1, kh, kw]",
                                               [LW_FILTER_OHWI] = "[1, kh, kw, C*M]"};

static lw_filter_layout default_order(lw_layout layout) {
  return layout == LW_LAYOUT_NCHW ? LW_FILTER_OIHW : LW_FILTER_HWIO;
}

/* Returns whether the weights, read in `order`, fit an input of `channels`. */
static bool read_filter(const lw_weights *weights, lw_filter_layout order, int32_t channels,
                        lw_filter *filter) {
  const int32_t *shape = weights->shape;
  const int height = order == LW_FILTER_HWIO ? 0 : order == LW_FILTER_OHWI ? 1 : 2;
  *filter =
      (lw_filter){weights->filter, weights->bias, {shape[height], shape[height + 1]}, 0, 1, 1};
  if (order == LW_FILTER_OIHW) {
    filter->outputs = shape[0];
    filter->output_step = (size_t)shape[2] * (size_t)shape[3];
    return shape[1] == 1 && shape[0] % channels == 0;
  }
  filter->outputs = order == LW_FILTER_HWIO ? shape[2] * shape[3] : shape[3];
  filter->tap_step = (size_t)filter->outputs;
  return order == LW_FILTER_HWIO ? shape[2] == channels : shape[0] == 1 && shape[3] % channels == 0;
}

static bool is_square(const lw_filter *filter) { return filter->size[0] == filter->size[1]; }

/* Another order in which the weights fit, as a square above 1x1 if `as_square`; else the default.
 */
static lw_filter_layout other_order(const lw_weights *weights, lw_filter_layout tried,
                                    int32_t channels, bool as_square) {
  for (lw_filter_layout order = LW_FILTER_HWIO; order <= LW_FILTER_OHWI; order++) {
    lw_filter filter;
    if (order != tried && read_filter(weights, order, channels, &filter) &&
        (!as_square || (is_square(&filter) && filter.size[0] > 1))) {
      return order;
    }
  }
  return LW_FILTER_DEFAULT;
}

/* Says which reading of the filter or of the input, if any, would have fitted. */
static lw_status refuse_misfit(const lw_op_request *request, const lw_weights *weights,
                               lw_filter_layout order) {
  const lw_tensor_type *input = &request->input;
  const int32_t channels = lw_channels(input->shape, input->layout);
  lw_filter_layout better = other_order(weights, order, channels, true);
  if (!better) better = other_order(weights, order, channels, false);

  const lw_layout flipped = input->layout == LW_LAYOUT_NHWC ? LW_LAYOUT_NCHW : LW_LAYOUT_NHWC;
  const lw_filter_layout flipped_order = weights->layout ? weights->layout : default_order(flipped);
  lw_filter unused;
  const bool fits_flipped =
      read_filter(weights, flipped_order, lw_channels(input->shape, flipped), &unused);

  lw_report order_hint = {""}, layout_hint = {""};
  if (better) LW_REFUSE(&order_hint, "; it would fit with filterLayout: '%s'", order_names[better]);
  if (fits_flipped)
    LW_REFUSE(&layout_hint, "; it would fit with layout: '%s'", lw_layout_name(flipped));
  return LW_REFUSE(
      request->report, "filter shape %S is not %s ('%s') for the %s input %S with C = %d%s%s",
      weights->shape, depthwise_shapes[order], order_names[order], lw_layout_name(input->layout),
      input->shape, channels, order_hint.text, layout_hint.text);
}

static lw_status check_weights(const lw_op_request *request, const lw_weights *weights,
                               lw_filter *filter) {
  lw_report *report = request->report;
  if (!weights->filter) return LW_REFUSE(report, "filter is NULL");
  if ((unsigned)weights->layout > LW_FILTER_OHWI) {
    return LW_REFUSE(report, "filter layout %d is not an lw_filter_layout", weights->layout);
  }
  LW_TRY(lw_check_shape(report, "filter", weights->shape));

  const int32_t channels = lw_channels(request->input.shape, request->input.layout);
  const lw_filter_layout order =
      weights->layout ? weights->layout : default_order(request->input.layout);
  if (!read_filter(weights, order, channels, filter)) return refuse_misfit(request, weights, order);
  if (!weights->layout && !is_square(filter)) {
    const lw_filter_layout likelier = other_order(weights, order, channels, true);
    if (likelier) {
      return LW_REFUSE(report,
                       "filter shape %S is %dx%d with filterLayout: '%s' but square with "
                       "filterLayout: '%s'; say which it is",
                       weights->shape, filter->size[0], filter->size[1], order_names[order],
                       order_names[likelier]);
    }
  }
  if (weights->bias && weights->bias_count != filter->outputs) {
    return LW_REFUSE(report, "bias has %d values, but needs one for each of the %d output channels",
                     weights->bias_count, filter->outputs);
  }
  return LW_OK;
}

lw_status lw_check_convolution(lw_op_request *request, const lw_weights *weights,
                               const lw_window_options *options, lw_filter *filter,
                               lw_geometry *geometry) {
  LW_TRY(lw_settle_layout(request, options->layout));
  LW_TRY(check_weights(request, weights, filter));
  const lw_window window = {
      "filter", {filter->size[0], filter->size[1]}, {1, 1}, filter->outputs, false};
  return lw_slide_window(request, &window, options, geometry);
}
