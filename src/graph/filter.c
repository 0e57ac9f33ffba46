#include "graph/filter.h"
#include "base/memory.h"

static const struct {
  const char *name, *shapes[2]; /* depthwise, then dense */
  int height;                   /* which dimension it is */
} orders[] = {[LW_FILTER_HWIO] = {"hwio", {"[kh, kw, C, M]", "[kh, kw, C/groups, O]"}, 0},
              [LW_FILTER_OIHW] = {"oihw", {"[C*M, 1, kh, kw]", "[O, C/groups, kh, kw]"}, 2},
              [LW_FILTER_OHWI] = {"ohwi", {"[1, kh, kw, C*M]", "[O, kh, kw, C/groups]"}, 1}};

/* Weights, and what they have to fit. */
typedef struct {
  const lw_weights *weights;
  int32_t channels, groups;
} fitting;

lw_filter_layout lw_filter_order(const lw_weights *weights, lw_layout layout) {
  if (weights->layout) return weights->layout;
  return layout == LW_LAYOUT_NCHW ? LW_FILTER_OIHW : LW_FILTER_HWIO;
}

/* Returns whether the weights fit when they are read in `order`. */
static bool read_filter(const fitting *fit, lw_filter_layout order, lw_filter *filter) {
  const int32_t *shape = fit->weights->shape, *size = shape + orders[order].height;
  const bool is_depthwise = fit->groups == LW_DEPTHWISE;
  const size_t taps = (size_t)size[0] * (size_t)size[1];
  *filter =
      (lw_filter){.size = {size[0], size[1]}, .groups = is_depthwise ? fit->channels : fit->groups};

  int32_t inputs;
  if (order == LW_FILTER_HWIO || (order == LW_FILTER_OHWI && is_depthwise)) {
    const bool has_multiplier = is_depthwise && order == LW_FILTER_HWIO;
    if (has_multiplier && shape[2] != fit->channels) return false;
    inputs = has_multiplier ? 1 : shape[is_depthwise ? 0 : 2];
    filter->outputs = has_multiplier ? shape[2] * shape[3] : shape[3];
    filter->output_step = 1;
    filter->input_step = (size_t)filter->outputs;
    filter->tap_step = (size_t)inputs * (size_t)filter->outputs;
  } else {
    inputs = shape[order == LW_FILTER_OIHW ? 1 : 3];
    filter->outputs = shape[0];
    filter->output_step = taps * (size_t)inputs;
    filter->input_step = order == LW_FILTER_OIHW ? taps : 1;
    filter->tap_step = order == LW_FILTER_OIHW ? 1 : (size_t)inputs;
  }
  return (int64_t)inputs * filter->groups == fit->channels && filter->outputs % filter->groups == 0;
}

static bool is_square(const lw_filter *filter) { return filter->size[0] == filter->size[1]; }

/* Another order in which the weights fit, as a square above 1x1 if `as_square`, or 0. */
static lw_filter_layout other_order(const fitting *fit, lw_filter_layout tried, bool as_square) {
  for (lw_filter_layout order = LW_FILTER_HWIO; order <= LW_FILTER_OHWI; order++) {
    lw_filter filter;
    if (order != tried && read_filter(fit, order, &filter) &&
        (!as_square || (is_square(&filter) && filter.size[0] > 1))) {
      return order;
    }
  }
  return LW_FILTER_DEFAULT;
}

/* Says which reading of the filter or of the input, if any, would have fitted. */
static lw_status refuse_misfit(const lw_op_request *request, const fitting *fit,
                               lw_filter_layout order) {
  const lw_tensor_type *input = &request->input;
  lw_report groups = {""}, order_hint = {""}, layout_hint = {""};
  if (fit->groups > 1) lw_fail(&groups, LW_OK, " and O both multiples of groups = %d", fit->groups);

  lw_filter_layout better = other_order(fit, order, true);
  if (!better) better = other_order(fit, order, false);
  if (better)
    lw_fail(&order_hint, LW_OK, "; it would fit with filterLayout: '%s'", orders[better].name);

  const lw_layout flipped = input->layout == LW_LAYOUT_NHWC ? LW_LAYOUT_NCHW : LW_LAYOUT_NHWC;
  const fitting flipped_fit = {fit->weights, lw_channels(input->shape, flipped), fit->groups};
  lw_filter unused;
  if (read_filter(&flipped_fit, lw_filter_order(fit->weights, flipped), &unused)) {
    lw_fail(&layout_hint, LW_OK, "; it would fit with layout: '%s'", lw_layout_name(flipped));
  }
  return LW_REFUSE(request->report,
                   "filter shape %S is not %s ('%s') for the %s input %S with C = %d%s%s%s",
                   fit->weights->shape, orders[order].shapes[fit->groups != LW_DEPTHWISE],
                   orders[order].name, lw_layout_name(input->layout), input->shape, fit->channels,
                   groups.text, order_hint.text, layout_hint.text);
}

lw_status lw_check_weights(lw_report *report, const lw_weights *weights) {
  if (!weights->filter) return LW_REFUSE(report, "filter is NULL");
  LW_TRY(lw_check_choice(report, "filter layout", (int)weights->layout, LW_FILTER_OHWI));
  LW_TRY(lw_check_choice(report, "filter dtype", (int)weights->dtype, LW_FLOAT16));
  LW_TRY(lw_check_choice(report, "bias dtype", (int)weights->bias_dtype, LW_FLOAT16));
  return lw_check_shape(report, "filter", weights->shape, 4);
}

lw_status lw_check_bias(lw_report *report, const lw_weights *weights, int32_t outputs) {
  if (!weights->bias || weights->bias_count == outputs) return LW_OK;
  return LW_REFUSE(report, "bias has %d values, but needs one for each of the %d output channels",
                   weights->bias_count, outputs);
}

static lw_status fit_filter(const lw_op_request *request, const fitting *fit, lw_filter *filter) {
  const lw_weights *weights = fit->weights;
  lw_report *report = request->report;
  LW_TRY(lw_check_weights(report, weights));

  const lw_filter_layout order = lw_filter_order(weights, request->input.layout);
  if (!read_filter(fit, order, filter)) return refuse_misfit(request, fit, order);
  const bool is_doubtful = !weights->layout && !is_square(filter);
  const lw_filter_layout likelier = is_doubtful ? other_order(fit, order, true) : LW_FILTER_DEFAULT;
  if (likelier) {
    return LW_REFUSE(report,
                     "filter shape %S is %dx%d with filterLayout: '%s' but square with "
                     "filterLayout: '%s'; say which it is",
                     weights->shape, filter->size[0], filter->size[1], orders[order].name,
                     orders[likelier].name);
  }
  return lw_check_bias(report, weights, filter->outputs);
}

lw_status lw_check_convolution(lw_op_request *request, const lw_weights *weights, int32_t groups,
                               const lw_window_options *options, lw_filter *filter,
                               lw_geometry *geometry) {
  LW_TRY(lw_settle_layout(request, options->layout));
  const fitting fit = {weights, lw_channels(request->input.shape, request->input.layout), groups};
  LW_TRY(fit_filter(request, &fit, filter));
  const lw_window window = {
      "filter", {filter->size[0], filter->size[1]}, {1, 1}, filter->outputs, false};
  return lw_slide_window(request, &window, options, geometry);
}

lw_status lw_widen_filter(const lw_op_request *request, const lw_weights *weights,
                          lw_filter *filter) {
  const size_t count = weights->dtype == LW_FLOAT16 ? lw_count(weights->shape, 4) : 0;
  const size_t biases =
      weights->bias && weights->bias_dtype == LW_FLOAT16 ? (size_t)filter->outputs : 0;
  filter->data = weights->filter;
  filter->bias = weights->bias;
  if (count + biases == 0) return LW_OK;
  float *widened = filter->widened = lw_allocate((uint64_t)(count + biases) * sizeof(float));
  if (!widened) return lw_fail_to_allocate(request->report);
  request->kernels->to_floats[LW_FLOAT16](
      &(lw_runs){weights->filter, widened, count, count > 0, 0, 0});
  request->kernels->to_floats[LW_FLOAT16](
      &(lw_runs){weights->bias, widened + count, biases, biases > 0, 0, 0});
  if (count > 0) filter->data = widened;
  if (biases > 0) filter->bias = widened + count;
  return LW_OK;
}
