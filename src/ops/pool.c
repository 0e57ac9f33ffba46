#include "ops/channelwise.h"

static lw_status check_pool(lw_op_request *request, const lw_pool_options *pool,
                            const lw_window_options *options, lw_geometry *geometry) {
  LW_TRY(lw_settle_layout(request, options->layout));
  const bool has_padding = options->padding != LW_PADDING_EXPLICIT || options->pad_before[0] ||
                           options->pad_before[1] || options->pad_after[0] || options->pad_after[1];
  if (has_padding && !(options->strides[0] && options->strides[1])) {
    /* Frameworks disagree here: PyTorch and Keras step by the window, ONNX by 1. */
    return LW_REFUSE(request->report, "strides must be given when pooling has padding");
  }
  const lw_window window = {"window",
                            {pool->window[0], pool->window[1]},
                            {pool->window[0], pool->window[1]},
                            lw_channels(request->input.shape, request->input.layout),
                            pool->ceil};
  return lw_slide_window(request, &window, options, geometry);
}

lw_status lw_make_maxpool(lw_op_request *request, const lw_pool_options *pool,
                          const lw_window_options *options) {
  lw_geometry geometry;
  LW_TRY(check_pool(request, pool, options, &geometry));
  return lw_make_channelwise(request, &geometry, request->kernels->maxpool, 0, true);
}
