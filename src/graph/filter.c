#include "graph/filter.h"
#include "graph/constants.h"

static const struct {
  const char *name, *dense, *depthwise, *transposed;
  int height; /* which dimension it is */
} orders[] = {
    [LW_FILTER_HWIO] = {"hwio", "[kh, kw, C/groups, O]", "[kh, kw, C, M]", "[kh, kw, O, C]", 0},
    [LW_FILTER_OIHW] = {"oihw", "[O, C/groups, kh, kw]", "[C*M, 1, kh, kw]", "[C, O, kh, kw]", 2},
    [LW_FILTER_OHWI] = {"ohwi", "[O, kh, kw, C/groups]", "[1, kh, kw, C*M]", "[O, kh, kw, C]", 1}};

/* A filter's shape, and what it has to fit. */
typedef struct {
  lw_operator kind;
  const int32_t *shape;
  int32_t channels, groups;
} fitting;

static fitting fitting_in(const lw_call *call, lw_layout layout) {
  return (fitting){call->kind, call->inputs[1]->type.shape,
                   lw_channels(call->inputs[0]->type.shape, layout),
                   lw_max(call->attributes->groups, 1)};
}

static lw_filter_layout order_in(const lw_call *call, lw_layout layout) {
  if (call->attributes->filter_layout) return call->attributes->filter_layout;
  return layout == LW_LAYOUT_NCHW ? LW_FILTER_OIHW : LW_FILTER_HWIO;
}

/* Each framework saves the filter as that of the convolution which this one reverses. */
static bool read_transposed(const fitting *fit, lw_filter_layout order, lw_filter *filter) {
  const int32_t *shape = fit->shape;
  const int height = orders[order].height, inputs = order == LW_FILTER_OIHW ? 0 : 3;
  const int outputs = order == LW_FILTER_HWIO ? 2 : order == LW_FILTER_OIHW ? 1 : 0;
  filter->outputs = lw_capped((int64_t)shape[outputs] * fit->groups);
  filter->output_step = (size_t)lw_count(shape + outputs + 1, 3 - outputs);
  filter->input_step = (size_t)lw_count(shape + inputs + 1, 3 - inputs);
  filter->tap_step = (size_t)lw_count(shape + height + 2, 2 - height);
  return shape[inputs] == fit->channels && fit->channels % fit->groups == 0;
}

/* Returns whether the weights fit when they are read in `order`. */
static bool read_filter(const fitting *fit, lw_filter_layout order, lw_filter *filter) {
  const int32_t *shape = fit->shape, *size = shape + orders[order].height;
  const bool is_depthwise = fit->kind == LW_OP_DWCONV;
  const size_t taps = (size_t)size[0] * (size_t)size[1];
  *filter =
      (lw_filter){.size = {size[0], size[1]}, .groups = is_depthwise ? fit->channels : fit->groups};
  if (fit->kind == LW_OP_CONV_TRANSPOSE) return read_transposed(fit, order, filter);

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

enum { ANY_SHAPE = 0 };

/* Another order in which the weights fit, as a square of at least `least_side`; or 0. */
static lw_filter_layout other_order(const fitting *fit, lw_filter_layout tried,
                                    int32_t least_side) {
  for (lw_filter_layout order = LW_FILTER_HWIO; order <= LW_FILTER_OHWI; order++) {
    lw_filter filter;
    if (order != tried && read_filter(fit, order, &filter) &&
        (least_side == ANY_SHAPE || (is_square(&filter) && filter.size[0] >= least_side))) {
      return order;
    }
  }
  return LW_FILTER_DEFAULT;
}

bool lw_filter_fits(const lw_call *call, lw_layout layout) {
  const lw_tensor_type *weights = &call->inputs[1]->type;
  const fitting fit = fitting_in(call, layout);
  lw_filter unused;
  return weights->rank == 4 && lw_elements(weights) > 0 &&
         read_filter(&fit, order_in(call, layout), &unused);
}

/* Says which reading of the filter or of the input, if any, would have fitted. */
static lw_status refuse_misfit(const lw_call *call, const fitting *fit, lw_filter_layout order) {
  const lw_layout layout = call->attributes->layout,
                  flipped = layout == LW_LAYOUT_NHWC ? LW_LAYOUT_NCHW : LW_LAYOUT_NHWC;
  lw_report groups = {""}, order_hint = {""}, layout_hint = {""};
  if (fit->kind == LW_OP_CONV_TRANSPOSE) lw_format(&groups, " channels");
  if (fit->groups > 1) lw_format(&groups, " and O both multiples of groups = %d", fit->groups);

  lw_filter_layout better = other_order(fit, order, 2);
  if (!better) better = other_order(fit, order, ANY_SHAPE);
  if (better) lw_format(&order_hint, "; it would fit with filterLayout: '%s'", orders[better].name);
  if (lw_filter_fits(call, flipped))
    lw_format(&layout_hint, "; it would fit with layout: '%s'", lw_layout_names[flipped]);
  const char *wanted = fit->kind == LW_OP_CONV     ? orders[order].dense
                       : fit->kind == LW_OP_DWCONV ? orders[order].depthwise
                                                   : orders[order].transposed;
  return LW_REFUSE(
      call->report, "filter shape %S is not %s ('%s') for the %s input %S with C = %d%s%s%s",
      fit->shape, wanted, orders[order].name, lw_layout_names[layout], call->inputs[0]->type.shape,
      fit->channels, groups.text, order_hint.text, layout_hint.text);
}

lw_status lw_check_weights(const lw_call *call, int32_t rank) {
  const lw_tensor_type *filter = &call->inputs[1]->type;
  const bool is_shaped = filter->rank == rank && lw_elements(filter) > 0;
  for (int32_t i = 1; i < call->count; i++) {
    const lw_tensor *weights = call->inputs[i];
    if (weights && !(weights->is_constant && weights->type.dtype == LW_FLOAT32))
      return LW_REFUSE(call->report, "%s must be a constant of floats", i == 1 ? "filter" : "bias");
  }
  if (is_shaped) return LW_OK;
  return LW_REFUSE(call->report, "filter shape %T must hold %d sizes of 1 or more", filter, rank);
}

lw_status lw_check_bias(const lw_call *call, int32_t outputs) {
  const lw_tensor *bias = call->count > 2 ? call->inputs[2] : NULL;
  if (!bias || lw_elements(&bias->type) == outputs) return LW_OK;
  return LW_REFUSE(call->report,
                   "bias has %d values, but needs one for each of the %d output channels",
                   lw_elements(&bias->type), outputs);
}

lw_status lw_fit_filter(const lw_call *call, lw_filter *filter) {
  lw_attributes *attributes = call->attributes;
  if (attributes->groups < 0)
    return LW_REFUSE(call->report, "groups must be 1 or more, not %d", attributes->groups);
  LW_TRY(lw_check_weights(call, 4));
  const fitting fit = fitting_in(call, attributes->layout);
  const lw_filter_layout order = order_in(call, attributes->layout);
  if (!read_filter(&fit, order, filter)) return refuse_misfit(call, &fit, order);

  /* A row or column for one channel is 1x1 in some order, and yet is far likelier than that. */
  const int32_t least_side = call->kind == LW_OP_CONV_TRANSPOSE && fit.channels > 1 ? 1 : 2;
  const bool is_doubtful = !attributes->filter_layout && !is_square(filter);
  const lw_filter_layout likelier =
      is_doubtful ? other_order(&fit, order, least_side) : LW_FILTER_DEFAULT;
  if (likelier) {
    return LW_REFUSE(call->report,
                     "filter shape %S is %dx%d with filterLayout: '%s' but square with "
                     "filterLayout: '%s'; say which it is",
                     fit.shape, filter->size[0], filter->size[1], orders[order].name,
                     orders[likelier].name);
  }
  attributes->filter_layout = order;
  attributes->groups = filter->groups;
  return lw_check_bias(call, filter->outputs);
}

lw_filter lw_filter_of(const lw_node *node) {
  const lw_attributes *attributes = node->attributes;
  const lw_tensor_type *input = &node->inputs[0]->type;
  const int32_t *shape = node->inputs[1]->type.shape;
  const int32_t as_hwio[] = {1, 1, shape[0], shape[1]}, as_ohwi[] = {shape[0], 1, 1, shape[1]};
  const fitting fit =
      node->kind == LW_OP_DENSE
          ? (fitting){LW_OP_CONV, attributes->filter_layout == LW_FILTER_HWIO ? as_hwio : as_ohwi,
                      lw_width(input), 1}
          : (fitting){node->kind, shape, lw_channels(input->shape, attributes->layout),
                      attributes->groups};
  lw_filter filter;
  read_filter(&fit, attributes->filter_layout, &filter);
  return filter;
}

lw_status lw_load_filter(lw_graph *graph, const lw_node *node, lw_filter *filter) {
  lw_tensor *bias = lw_optional_input(node, 2);
  filter->data = lw_evaluate(graph, node->inputs[1]);
  filter->bias = bias ? lw_evaluate(graph, bias) : NULL;
  return graph->status;
}

bool lw_are_whole(const float *values, size_t count) {
  for (const float *value = values; value < values + count; value++) {
    if (__builtin_fabsf(*value) < 0x1p23F && *value != (float)(int32_t)*value) return false;
  }
  return true;
}

bool lw_has_whole_weights(const lw_filter *filter) {
  /* Either outputs or taps come first in every order. */
  const size_t by_output = (size_t)filter->outputs * filter->output_step,
               by_tap = (size_t)(filter->size[LW_Y] * filter->size[LW_X]) * filter->tap_step;
  return lw_are_whole(filter->data, by_output > by_tap ? by_output : by_tap);
}

lw_identity lw_weights_identity(const lw_node *node) {
  const lw_tensor *bias = lw_optional_input(node, 2);
  lw_identity identity = lw_mix(node->inputs[1]->identity, bias ? bias->identity : 0);
  identity = lw_mix(lw_mix(identity, node->kind), node->attributes->filter_layout);
  return lw_mix(identity, (uint64_t)node->attributes->groups);
}
