/* Reads a filter in whichever order its framework saved it. */
#ifndef LW_FILTER_H
#define LW_FILTER_H

#include "ops/geometry.h"

/* The weight of output o at tap t = ky * kw + kx is data[o * output_step + t * tap_step]. */
typedef struct {
  const float *data, *bias;
  int32_t size[2], outputs;
  size_t output_step, tap_step;
} lw_filter;

/* Validates a depthwise convolution and sets request->output. */
lw_status lw_check_convolution(lw_op_request *request, const lw_weights *weights,
                               const lw_window_options *options, lw_filter *filter,
                               lw_geometry *geometry);

#endif
