/* Operators on images. Their layout is settled before they are checked. */
#include "graph/filter.h"
#include "graph/geometry.h"
#include "graph/rules.h"

static double pixels_of(const lw_tensor_type *image, lw_layout layout) {
  const int32_t *size = image->shape + lw_dimension_of(layout, LW_Y);
  return (double)image->shape[0] * size[LW_Y] * size[LW_X];
}

static lw_status check_algorithm(const lw_call *call, const lw_axis axis[2]) {
  const lw_axis *y = &axis[LW_Y], *x = &axis[LW_X];
  if (call->attributes->algorithm != LW_ALGORITHM_WINOGRAD || lw_suits_winograd(axis)) return LW_OK;
  return LW_REFUSE(
      call->report,
      "algorithm 'winograd' needs a 3x3 or 5x5 filter with strides and dilations of 1, "
      "not a %dx%d filter with strides [%d, %d] and dilations [%d, %d]",
      y->kernel, x->kernel, y->stride, x->stride, y->dilation, x->dilation);
}

static void take_kernel(lw_attributes *attributes, const lw_filter *filter) {
  for (int axis = LW_Y; axis <= LW_X; axis++) attributes->window[axis] = filter->size[axis];
  attributes->ceil = false;
}

lw_status lw_conv_rule(lw_call *call) {
  const lw_layout layout = call->attributes->layout;
  lw_filter filter;
  lw_axis axis[2];
  LW_TRY(lw_fit_filter(call, &filter));
  take_kernel(call->attributes, &filter);
  call->results->shape[lw_dimension_of(layout, LW_CHANNEL)] = filter.outputs;
  LW_TRY(lw_slide_window(call, "filter", (int32_t[]){1, 1}, axis));
  call->operations = pixels_of(call->results, layout) * lw_elements(&call->inputs[1]->type);
  return check_algorithm(call, axis);
}

lw_status lw_pool_rule(lw_call *call) {
  const lw_attributes *pool = call->attributes;
  const bool has_padding = pool->padding != LW_PADDING_EXPLICIT || pool->before[LW_Y] ||
                           pool->before[LW_X] || pool->after[LW_Y] || pool->after[LW_X];
  /* Frameworks disagree here: PyTorch and Keras step by the window, ONNX by 1. */
  if (has_padding && !(pool->strides[LW_Y] && pool->strides[LW_X]))
    return LW_REFUSE(call->report, "strides must be given when pooling has padding");
  lw_axis axis[2];
  LW_TRY(lw_slide_window(call, "window", pool->window, axis));
  call->operations = pixels_of(call->results, pool->layout) *
                     lw_channels(call->results->shape, pool->layout) * pool->window[LW_Y] *
                     pool->window[LW_X];
  return LW_OK;
}

/* Leaves the output's size in `size`, and what is cropped from the full result's start in `before`.
 */
static lw_status size_transposed_axis(const lw_call *call, int axis, int32_t in) {
  lw_attributes *window = call->attributes;
  if (window->strides[axis] == 0) window->strides[axis] = 1;
  const int32_t stride = window->strides[axis];
  const int64_t full = (int64_t)(in - 1) * stride + window->window[axis];
  int64_t crop = window->before[axis], size = window->size[axis];
  if (size == 0) size = window->padding ? (int64_t)in * stride : full - crop - window->after[axis];
  if (window->padding)
    crop = full > size ? (full - size + (window->padding == LW_PADDING_SAME_LOWER)) / 2 : 0;
  if (stride >= LW_SIZE_LIMIT || crop >= LW_SIZE_LIMIT)
    return lw_fail(call->report, LW_OUT_OF_MEMORY, "strides or padding are past the limit of 2^29");
  if (stride < 1 || crop < 0 || window->after[axis] < 0 || size < 1 ||
      (uint32_t)window->dilations[axis] > 1) {
    return LW_REFUSE(call->report, "convTranspose needs positive strides, no dilations, and "
                                   "padding and size that leave an output");
  }
  window->before[axis] = (int32_t)crop;
  return lw_check_size(call->report, "convTranspose", size, &window->size[axis]);
}

lw_status lw_conv_transpose_rule(lw_call *call) {
  lw_attributes *window = call->attributes;
  int32_t *size = call->results->shape + lw_dimension_of(window->layout, LW_Y);
  lw_filter filter;
  LW_TRY(lw_fit_filter(call, &filter));
  take_kernel(window, &filter);
  /* Each phase of the strides is a convolution with a share of the taps, over a padded input. */
  call->operations = (double)call->results->shape[0] * lw_elements(&call->inputs[1]->type);
  for (int axis = LW_Y; axis <= LW_X; axis++) {
    LW_TRY(size_transposed_axis(call, axis, size[axis]));
    const int32_t reach = (filter.size[axis] - 1) / window->strides[axis];
    call->operations *= size[axis] + reach;
    size[axis] = window->size[axis];
  }
  window->padding = LW_PADDING_EXPLICIT;
  call->results->shape[lw_dimension_of(window->layout, LW_CHANNEL)] = filter.outputs;
  return LW_OK;
}

lw_status lw_resize_rule(lw_call *call) {
  const lw_attributes *resize = call->attributes;
  for (int axis = LW_Y; axis <= LW_X; axis++) {
    const int32_t size = resize->size[axis];
    const lw_tensor *places = 1 + axis < call->count ? call->inputs[1 + axis] : NULL;
    if (size < 1) return LW_REFUSE(call->report, "resize needs sizes of 1 or more, not %d", size);
    if (places && !(places->is_constant && places->type.dtype == LW_FLOAT32 &&
                    lw_elements(&places->type) == size))
      return LW_REFUSE(call->report, "resize needs %d constant floats as places to sample", size);
    call->results->shape[lw_dimension_of(resize->layout, axis)] = size;
  }
  return LW_OK;
}
