/* The operators that have a function of their own. Each is a call of lw_plan_apply. */
#include "plan/plan.h"

#include <string.h>

static lw_attributes window_attributes(const lw_window_options *options) {
  lw_attributes attributes = {
      .layout = options->layout, .padding = options->padding, .clamp = options->clamp};
  for (int axis = LW_Y; axis <= LW_X; axis++) {
    attributes.strides[axis] = options->strides[axis];
    attributes.dilations[axis] = options->dilations[axis];
    attributes.before[axis] = options->pad_before[axis];
    attributes.after[axis] = options->pad_after[axis];
  }
  return attributes;
}

static lw_status add_weights(lw_plan *plan, const lw_weights *weights, int32_t rank,
                             lw_value *values) {
  lw_tensor_type filter = {.dtype = weights->dtype, .rank = rank};
  const lw_tensor_type bias = {
      .shape = {weights->bias_count}, .dtype = weights->bias_dtype, .rank = 1};
  memcpy(filter.shape, weights->shape, (size_t)rank * sizeof *filter.shape);
  if (!weights->filter) return LW_REFUSE(&plan->report, "filter is NULL");
  LW_TRY(lw_check_choice(&plan->report, "filter dtype", (int)filter.dtype, LW_FLOAT16));
  LW_TRY(lw_check_choice(&plan->report, "bias dtype", (int)bias.dtype, LW_FLOAT16));
  LW_TRY(lw_check_shape(&plan->report, "filter", filter.shape, rank));
  LW_TRY(lw_plan_constant(plan, &filter, weights->filter, &values[0]));
  return weights->bias ? lw_plan_constant(plan, &bias, weights->bias, &values[1]) : LW_OK;
}

static lw_status apply_weights(lw_plan *plan, lw_operator kind, lw_value input,
                               const lw_weights *weights, lw_attributes *attributes,
                               lw_value *result) {
  const int32_t tensors = plan->graph.tensors.count;
  lw_value inputs[] = {input, LW_ABSENT, LW_ABSENT};
  attributes->filter_layout = weights->layout;
  if (input >= tensors) return LW_REFUSE(&plan->report, "the plan has no value %d", input);
  lw_status status = add_weights(plan, weights, kind == LW_OP_DENSE ? 2 : 4, inputs + 1);
  if (status == LW_OK) status = lw_plan_apply(plan, kind, inputs, 3, attributes, result);
  if (status != LW_OK) lw_truncate_graph(&plan->graph, tensors, plan->graph.nodes.count);
  return status;
}

lw_status lw_plan_dwconv(lw_plan *plan, lw_value input, const lw_weights *weights,
                         const lw_window_options *options, lw_value *result) {
  LW_NEEDS(plan, weights && options && result);
  lw_attributes attributes = window_attributes(options);
  return apply_weights(plan, LW_OP_DWCONV, input, weights, &attributes, result);
}

lw_status lw_plan_conv(lw_plan *plan, lw_value input, const lw_weights *weights,
                       const lw_conv_options *conv, const lw_window_options *options,
                       lw_value *result) {
  LW_NEEDS(plan, weights && conv && options && result);
  lw_attributes attributes = window_attributes(options);
  attributes.groups = conv->groups;
  attributes.algorithm = conv->algorithm;
  attributes.runs_once = conv->runs_once;
  return apply_weights(plan, LW_OP_CONV, input, weights, &attributes, result);
}

lw_status lw_plan_conv_transpose(lw_plan *plan, lw_value input, const lw_weights *weights,
                                 const int32_t size[2], const lw_window_options *options,
                                 lw_value *result) {
  LW_NEEDS(plan, weights && options && result);
  lw_attributes attributes = window_attributes(options);
  if (size) memcpy(attributes.size, size, sizeof attributes.size);
  return apply_weights(plan, LW_OP_CONV_TRANSPOSE, input, weights, &attributes, result);
}

lw_status lw_plan_dense(lw_plan *plan, lw_value input, const lw_weights *weights, lw_clamp clamp,
                        lw_value *result) {
  LW_NEEDS(plan, weights && result);
  return apply_weights(plan, LW_OP_DENSE, input, weights, &(lw_attributes){.clamp = clamp}, result);
}

static lw_status add_pool(lw_plan *plan, lw_operator kind, lw_value input,
                          const lw_pool_options *pool, const lw_window_options *options,
                          lw_value *result) {
  lw_attributes attributes = window_attributes(options);
  memcpy(attributes.window, pool->window, sizeof attributes.window);
  attributes.ceil = pool->ceil;
  attributes.count_padding = pool->count_padding;
  return lw_plan_apply(plan, kind, &input, 1, &attributes, result);
}

lw_status lw_plan_maxpool(lw_plan *plan, lw_value input, const lw_pool_options *pool,
                          const lw_window_options *options, lw_value *result) {
  LW_NEEDS(plan, pool && options && result);
  return add_pool(plan, LW_OP_MAXPOOL, input, pool, options, result);
}

lw_status lw_plan_avgpool(lw_plan *plan, lw_value input, const lw_pool_options *pool,
                          const lw_window_options *options, lw_value *result) {
  LW_NEEDS(plan, pool && options && result);
  return add_pool(plan, LW_OP_AVGPOOL, input, pool, options, result);
}

lw_status lw_plan_add(lw_plan *plan, lw_value a, lw_value b, lw_clamp clamp, lw_value *result) {
  return lw_plan_apply(plan, LW_OP_ADD, (lw_value[]){a, b}, 2, &(lw_attributes){.clamp = clamp},
                       result);
}

lw_status lw_plan_sub(lw_plan *plan, lw_value a, lw_value b, lw_clamp clamp, lw_value *result) {
  return lw_plan_apply(plan, LW_OP_SUB, (lw_value[]){a, b}, 2, &(lw_attributes){.clamp = clamp},
                       result);
}

lw_status lw_plan_mul(lw_plan *plan, lw_value a, lw_value b, lw_clamp clamp, lw_value *result) {
  return lw_plan_apply(plan, LW_OP_MUL, (lw_value[]){a, b}, 2, &(lw_attributes){.clamp = clamp},
                       result);
}

lw_status lw_plan_prelu(lw_plan *plan, lw_value input, lw_value slope, lw_value *result) {
  return lw_plan_apply(plan, LW_OP_PRELU, (lw_value[]){input, slope}, 2, NULL, result);
}

lw_status lw_plan_activate(lw_plan *plan, lw_value input, lw_activation activation, lw_clamp clamp,
                           lw_value *result) {
  static const lw_operator curves[] = {[LW_ACTIVATION_CLAMP] = LW_OP_NONE,
                                       [LW_ACTIVATION_SIGMOID] = LW_OP_SIGMOID,
                                       [LW_ACTIVATION_HARDSWISH] = LW_OP_HARDSWISH};
  LW_NEEDS(plan, result);
  LW_TRY(lw_check_choice(&plan->report, "activation", (int)activation, LW_ACTIVATION_HARDSWISH));
  if (activation != LW_ACTIVATION_CLAMP && clamp.enabled)
    return LW_REFUSE(&plan->report, "only LW_ACTIVATION_CLAMP takes a clamp");
  return lw_plan_apply(plan, LW_OP_ACTIVATE, &input, 1,
                       &(lw_attributes){.clamp = clamp, .activation = curves[activation]}, result);
}

lw_status lw_plan_softmax(lw_plan *plan, lw_value input, int32_t axis, float beta,
                          lw_value *result) {
  return lw_plan_apply(plan, LW_OP_SOFTMAX, &input, 1, &(lw_attributes){.axis = axis, .beta = beta},
                       result);
}

lw_status lw_plan_pad(lw_plan *plan, lw_value input, const lw_margins *margins, float fill,
                      lw_value *result) {
  LW_NEEDS(plan, margins && result);
  lw_attributes attributes = {.alpha = fill};
  memcpy(attributes.before, margins->before, sizeof attributes.before);
  memcpy(attributes.after, margins->after, sizeof attributes.after);
  return lw_plan_apply(plan, LW_OP_PAD, &input, 1, &attributes, result);
}

lw_status lw_plan_concat(lw_plan *plan, const lw_value *inputs, int32_t count, int32_t axis,
                         lw_clamp clamp, lw_value *result) {
  return lw_plan_apply(plan, LW_OP_CONCAT, inputs, count,
                       &(lw_attributes){.axis = axis, .clamp = clamp}, result);
}

lw_status lw_plan_reshape(lw_plan *plan, lw_value input, const int32_t *shape, int32_t rank,
                          lw_value *result) {
  LW_NEEDS(plan, shape && result);
  if (rank < 1 || rank > LW_MAX_RANK)
    return LW_REFUSE(&plan->report, "shape must have 1 to %d sizes, not %d", LW_MAX_RANK, rank);
  lw_attributes attributes = {.shape.count = rank};
  memcpy(attributes.shape.at, shape, (size_t)rank * sizeof *shape);
  return lw_plan_apply(plan, LW_OP_RESHAPE, &input, 1, &attributes, result);
}

lw_status lw_plan_mean(lw_plan *plan, lw_value input, lw_layout layout, bool keeps_dimensions,
                       lw_value *result) {
  return lw_plan_apply(plan, LW_OP_MEAN, &input, 1,
                       &(lw_attributes){.layout = layout, .keeps_dimensions = keeps_dimensions},
                       result);
}

lw_status lw_plan_depth_to_space(lw_plan *plan, lw_value input, int32_t block, lw_layout layout,
                                 lw_value *result) {
  return lw_plan_apply(plan, LW_OP_DEPTH_TO_SPACE, &input, 1,
                       &(lw_attributes){.count = block, .layout = layout}, result);
}

lw_status lw_plan_resize(lw_plan *plan, lw_value input, const lw_resize_options *options,
                         lw_value *result) {
  LW_NEEDS(plan, options && result);
  const lw_attributes attributes = {.size = {options->size[LW_Y], options->size[LW_X]},
                                    .nearest = options->nearest,
                                    .corners = options->corners,
                                    .layout = options->layout};
  return lw_plan_apply(plan, LW_OP_RESIZE, &input, 1, &attributes, result);
}
