/* Reads a filter in whichever order and element type its framework saved it. */
#ifndef LW_FILTER_H
#define LW_FILTER_H

#include "graph/geometry.h"

/* The weight of output o, for input i of its group, at tap t = ky * kw + kx, is
 * data[o * output_step + i * input_step + t * tap_step]. */
typedef struct {
  const float *data, *bias;
  float *widened; /* holds those two if they were given as halves; the caller releases it */
  int32_t size[2], outputs, groups;
  size_t output_step, input_step, tap_step;
} lw_filter;

enum { LW_DEPTHWISE = 0 };

/* What can be checked without the input. */
lw_status lw_check_weights(lw_report *report, const lw_weights *weights);
lw_status lw_check_bias(lw_report *report, const lw_weights *weights, int32_t outputs);

/* The order named, or else the default for `layout`. */
lw_filter_layout lw_filter_order(const lw_weights *weights, lw_layout layout);

/* Validates a convolution, with `groups` or LW_DEPTHWISE, and sets request->output. */
lw_status lw_check_convolution(lw_op_request *request, const lw_weights *weights, int32_t groups,
                               const lw_window_options *options, lw_filter *filter,
                               lw_geometry *geometry);

/* Sets the data and bias of a checked filter. */
lw_status lw_widen_filter(const lw_op_request *request, const lw_weights *weights,
                          lw_filter *filter);

/* Sets request->op to a convolution whose groups have one input each. */
lw_status lw_make_depthwise(lw_op_request *request, const lw_filter *filter,
                            const lw_geometry *geometry);

#endif
