#include "network.h"
#include "base/report.h"
#include "check.h"

#include <string.h>

static extent second_size(network_op op, extent first) {
  if (op == SUB_CHANNELS || op == PRELU) return (extent){1, 1, first.channels};
  if (op == MUL_PIXELS) first.channels = 1;
  if (op == CONCAT) first.channels = 3;
  if (op == FUSED_DWCONV) first.width += 3;
  return first;
}

static extent result_size(network_op op, extent in) {
  switch (op) {
  case PAD:
    return (extent){in.height + 1, in.width + 3, in.channels + 2};
  case CONCAT:
    return (extent){in.height, in.width, in.channels + 3};
  case RESHAPE:
    return (extent){in.width, in.height, in.channels};
  case MEAN:
    return (extent){1, 1, in.channels};
  case CONV_TRANSPOSE:
    return (extent){2 * in.height, 2 * in.width, in.channels};
  case DEPTH_TO_SPACE:
    return (extent){2 * in.height, 2 * in.width, in.channels / 4};
  case BILINEAR:
  case NEAREST:
    return (extent){2 * in.height, 4 * in.width, in.channels};
  default:
    return op == FUSED_DWCONV ? second_size(op, in) : in;
  }
}

static size_t count_of(extent size) {
  return (size_t)size.height * (size_t)(size.width * size.channels);
}

bool make_network_job(network_job *work, network_op op, extent size, lw_layout layout,
                      lw_dtype dtype) {
  /* Dense works on the last dimension, and halves would be rounded between fusable steps. */
  if ((op == DENSE && layout == LW_LAYOUT_NCHW) || (op >= FUSED_CONV && dtype == LW_FLOAT16))
    return false;
  if (op == DEPTH_TO_SPACE) size.channels *= 4;
  uint64_t state = count_of(size) + op;
  *work = (network_job){op, layout, {size, second_size(op, size)}, .result = result_size(op, size)};
  for (int i = 0; i < 2; i++)
    work->inputs[i] = random_array(&state, count_of(work->sizes[i]), dtype);
  const int32_t taps = op == CONV_TRANSPOSE ? 9 : 1;
  work->filter =
      random_array(&state, count_of((extent){taps, size.channels, size.channels}), dtype);
  work->bias = random_array(&state, (size_t)size.channels, LW_FLOAT32);
  work->output_bytes = count_of(work->result) * element_bytes(dtype);
  snprintf(work->label, sizeof work->label, "network operator %d, layout %d, dtype %d, %dx%dx%d",
           op, layout, dtype, size.height, size.width, size.channels);
  return true;
}

void free_network_job(network_job *work) {
  for (int i = 0; i < 2; i++) free(work->inputs[i].data);
  free(work->filter.data);
  free(work->bias.data);
}

static lw_tensor_type type_of(const network_job *work, extent size) {
  return image_type(work->layout, work->inputs[0].dtype, 1, size.height, size.width, size.channels);
}

static lw_weights weights_of(const network_job *work, int32_t a, int32_t b, int32_t c, int32_t d) {
  return (lw_weights){work->filter.data,       {a, b, c, d},       LW_FILTER_HWIO, work->bias.data,
                      work->sizes[0].channels, work->filter.dtype, LW_FLOAT32};
}

static lw_status add_fusable(const network_job *work, lw_plan *plan, const lw_value x[2],
                             lw_value *y) {
  const int32_t c = work->sizes[0].channels, width = work->layout == LW_LAYOUT_NCHW ? 3 : 2;
  const lw_weights weights = weights_of(work, 1, 1, c, work->op == FUSED_CONV ? c : 1);
  const lw_window_options plain = {0};
  if (work->op == FUSED_CONV) {
    LW_TRY(lw_plan_conv(plan, x[0], &weights, &(lw_conv_options){0}, &plain, y));
  } else {
    lw_margins margins = {0};
    margins.before[width] = 2;
    margins.after[width] = 1;
    LW_TRY(lw_plan_pad(plan, x[0], &margins, 0, y));
    LW_TRY(lw_plan_dwconv(plan, *y, &weights, &plain, y));
  }
  LW_TRY(lw_plan_add(plan, *y, x[1], (lw_clamp){0}, y));
  return lw_plan_activate(plan, *y, LW_ACTIVATION_HARDSWISH, (lw_clamp){0}, y);
}

static lw_status add_call(const network_job *work, lw_plan *plan, const lw_value x[2],
                          lw_value *y) {
  const bool is_planar = work->layout == LW_LAYOUT_NCHW;
  const int32_t c = work->sizes[0].channels, channel_axis = is_planar ? 1 : -1;
  const lw_clamp none = {0}, clamp = {true, -0.25F, 0.5F};
  const lw_margins margins[] = {{{0, 1, 2, 0}, {0, 0, 1, 2}}, {{0, 0, 1, 2}, {0, 2, 0, 1}}};
  const lw_weights square = weights_of(work, c, c, 0, 0), spread = weights_of(work, 3, 3, c, c);
  const lw_window_options doubling = {.strides = {2, 2}, .padding = LW_PADDING_SAME};
  const lw_resize_options resize = {.size = {work->result.height, work->result.width},
                                    .nearest = work->op == NEAREST};
  const lw_tensor_type result = type_of(work, work->result);
  switch (work->op) {
  case ADD:
    return lw_plan_add(plan, x[0], x[1], clamp, y);
  case SUB_CHANNELS:
    return lw_plan_sub(plan, x[1], x[0], none, y);
  case MUL_PIXELS:
    return lw_plan_mul(plan, x[0], x[1], none, y);
  case PRELU: {
    const lw_tensor_type slopes = type_of(work, work->sizes[1]);
    LW_TRY(lw_plan_constant(plan, &slopes, work->inputs[1].data, y));
    return lw_plan_prelu(plan, x[0], *y, y);
  }
  case CLAMP:
    return lw_plan_activate(plan, x[0], LW_ACTIVATION_CLAMP, clamp, y);
  case SIGMOID:
    return lw_plan_activate(plan, x[0], LW_ACTIVATION_SIGMOID, none, y);
  case HARDSWISH:
    return lw_plan_activate(plan, x[0], LW_ACTIVATION_HARDSWISH, none, y);
  case SOFTMAX:
    return lw_plan_softmax(plan, x[0], channel_axis, 4, y);
  case PAD:
    return lw_plan_pad(plan, x[0], &margins[is_planar], 7, y);
  case CONCAT:
    return lw_plan_concat(plan, x, 2, channel_axis, none, y);
  case RESHAPE:
    return lw_plan_reshape(plan, x[0], result.shape, 4, y);
  case MEAN:
    return lw_plan_mean(plan, x[0], work->layout, true, y);
  case DENSE:
    return lw_plan_dense(plan, x[0], &square, none, y);
  case CONV_TRANSPOSE:
    return lw_plan_conv_transpose(plan, x[0], &spread, NULL, &doubling, y);
  case DEPTH_TO_SPACE:
    return lw_plan_depth_to_space(plan, x[0], 2, work->layout, y);
  case BILINEAR:
  case NEAREST:
    return lw_plan_resize(plan, x[0], &resize, y);
  default:
    return add_fusable(work, plan, x, y);
  }
}

lw_status try_to_plan_network(const network_job *work, const lw_plan_options *options,
                              lw_plan **plan) {
  lw_value x[2], y;
  LW_TRY(lw_plan_create(options, plan));
  for (int i = 0; i < 2; i++) {
    lw_tensor_type type = type_of(work, work->sizes[i]);
    type.layout = work->layout;
    LW_TRY(lw_plan_input(*plan, &type, &x[i]));
  }
  LW_TRY(add_call(work, *plan, x, &y));
  const lw_tensor_type *actual = lw_plan_type(*plan, y), expected = type_of(work, work->result);
  CHECK(memcmp(actual->shape, expected.shape, 4 * sizeof(int32_t)) == 0 &&
            actual->dtype == expected.dtype,
        "%s: the result has the wrong type", work->label);
  LW_TRY(lw_plan_output(*plan, y));
  return lw_plan_finish(*plan);
}

void *run_network(const network_job *work, lw_plan *plan, placement place) {
  return run_guarded(plan, work->inputs, 2, count_of(work->result), place);
}
