/* The operators that work on images, and those that are one of them in another shape. */
#include "graph/plan.h"
#include "metal/metal.h"

lw_status lw_plan_dwconv(lw_plan *plan, lw_value input, const lw_weights *weights,
                         const lw_window_options *options, lw_value *result) {
  LW_NEEDS(plan, weights && options && result);
  lw_op_request request;
  LW_TRY(lw_begin_op(plan, input, &request));
  LW_TRY(lw_make_dwconv(&request, weights, options));
  return lw_end_op(plan, "dwconv", input, &request, result);
}

lw_status lw_plan_conv(lw_plan *plan, lw_value input, const lw_weights *weights,
                       const lw_conv_options *conv, const lw_window_options *options,
                       lw_value *result) {
  LW_NEEDS(plan, weights && conv && options && result);
  lw_op_request request;
  LW_TRY(lw_begin_op(plan, input, &request));
  LW_TRY(lw_make_conv(&request, weights, conv, options));
  return lw_end_op(plan, "conv", input, &request, result);
}

/* The CPU widens halves a window at a time, with a vector for each cell. Under a very large window,
 * the whole input takes less room. */
static bool widens_whole_input(const lw_plan *plan, const lw_pool_options *pool) {
  (void)plan;
  LW_IF_METAL(plan->options.device == LW_DEVICE_METAL, false);
  return (int64_t)pool->window[0] * pool->window[1] > 1 << 14;
}

static lw_status add_pool(lw_plan *plan, lw_value input, lw_pooling pooling,
                          const lw_pool_options *pool, const lw_window_options *options,
                          lw_value *result) {
  lw_tensor_type type;
  lw_op_request request;
  lw_value pooled;
  LW_TRY(lw_read_value(plan, input, &type));
  if (widens_whole_input(plan, pool)) LW_TRY(lw_widen(plan, &input));
  LW_TRY(lw_begin_op(plan, input, &request));
  LW_TRY(lw_make_pool(&request, pooling, pool, options));
  LW_TRY(lw_end_op(plan, pooling == LW_MAXIMUM ? "maxpool" : "avgpool", input, &request, &pooled));
  return lw_convert(plan, pooled, type.dtype, result);
}

lw_status lw_plan_maxpool(lw_plan *plan, lw_value input, const lw_pool_options *pool,
                          const lw_window_options *options, lw_value *result) {
  LW_NEEDS(plan, pool && options && result);
  return add_pool(plan, input, LW_MAXIMUM, pool, options, result);
}

lw_status lw_plan_avgpool(lw_plan *plan, lw_value input, const lw_pool_options *pool,
                          const lw_window_options *options, lw_value *result) {
  LW_NEEDS(plan, pool && options && result);
  return add_pool(plan, input, pool->count_padding ? LW_AVERAGE_WITH_PADDING : LW_AVERAGE, pool,
                  options, result);
}

lw_status lw_plan_resize(lw_plan *plan, lw_value input, const lw_resize_options *options,
                         lw_value *result) {
  LW_NEEDS(plan, options && result);
  lw_tensor_type type;
  lw_op_request request;
  LW_TRY(lw_read_value(plan, input, &type));
  LW_TRY(lw_widen(plan, &input));
  LW_TRY(lw_begin_op(plan, input, &request));
  LW_TRY(lw_make_resize(&request, options));
  LW_TRY(lw_end_op(plan, "resize", input, &request, &input));
  return lw_convert(plan, input, type.dtype, result);
}

lw_status lw_plan_mean(lw_plan *plan, lw_value input, lw_layout layout, bool keeps_dimensions,
                       lw_value *result) {
  LW_NEEDS(plan, result);
  lw_tensor_type type;
  LW_TRY(lw_read_image(plan, input, layout, &type));
  const int32_t *size = type.shape + lw_dimension_of(type.layout, LW_Y);
  LW_TRY(lw_plan_avgpool(plan, input, &(lw_pool_options){.window = {size[0], size[1]}},
                         &(lw_window_options){.layout = layout}, &input));
  plan->nodes[input].name = "mean";
  return keeps_dimensions ? lw_convert(plan, input, type.dtype, result)
                          : lw_plan_reshape(plan, input, (int32_t[]){type.shape[0], -1}, 2, result);
}

lw_status lw_plan_dense(lw_plan *plan, lw_value input, const lw_weights *weights, lw_clamp clamp,
                        lw_value *result) {
  LW_NEEDS(plan, weights && result);
  lw_tensor_type type;
  LW_TRY(lw_read_value(plan, input, &type));
  const int32_t rows = weights->shape[0], columns = weights->shape[1],
                inputs = type.shape[type.rank - 1];
  if (!weights->layout && rows == inputs && columns == inputs && inputs > 1) {
    return LW_REFUSE(&plan->report, "a square filter needs filterLayout: 'io' or 'oi'");
  }
  const bool is_io = weights->layout ? weights->layout == LW_FILTER_HWIO : rows == inputs;
  if ((is_io ? rows : columns) != inputs) {
    return LW_REFUSE(&plan->report,
                     "filter shape [%d, %d] is not [O, %d] (filterLayout: 'oi') or [%d, O] ('io') "
                     "as the input %T needs, or is not in the order named",
                     rows, columns, inputs, inputs, &type);
  }

  lw_weights pointwise = *weights;
  const int32_t outputs = is_io ? columns : rows;
  pointwise.layout = is_io ? LW_FILTER_HWIO : LW_FILTER_OHWI;
  pointwise.shape[0] = is_io ? 1 : outputs;
  pointwise.shape[1] = 1;
  pointwise.shape[2] = is_io ? inputs : 1;
  pointwise.shape[3] = is_io ? outputs : inputs;
  LW_TRY(lw_plan_reshape(plan, input, (int32_t[]){1, 1, -1, inputs}, 4, &input));
  LW_TRY(lw_plan_conv(plan, input, &pointwise, &(lw_conv_options){0},
                      &(lw_window_options){.clamp = clamp}, &input));
  plan->nodes[input].name = "dense";
  type.shape[type.rank - 1] = outputs;
  return lw_plan_reshape(plan, input, type.shape, type.rank, result);
}
