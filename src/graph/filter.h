/* Reads a filter in whichever order its framework saved it. */
#ifndef LW_FILTER_H
#define LW_FILTER_H

#include "graph/operators.h"

/* The weight of output o, for input i of its group, at tap t = ky * kw + kx, is
 * data[o * output_step + i * input_step + t * tap_step]. In a transposed convolution it is the
 * other way round: o counts within its group, and i through all groups. */
typedef struct {
  const float *data, *bias; /* once lw_load_filter has been called */
  int32_t size[2], outputs, groups;
  size_t output_step, input_step, tap_step;
} lw_filter;

/* Checks that the filter and bias are constant floats, and the filter's rank. */
lw_status lw_check_weights(const lw_call *call, int32_t rank);
lw_status lw_check_bias(const lw_call *call, int32_t outputs);

/* Checks a convolution's weights against its input, and spells out filter_layout and groups. */
lw_status lw_fit_filter(const lw_call *call, lw_filter *filter);

/* Whether a convolution's filter would fit its input if that were in `layout`. */
bool lw_filter_fits(const lw_call *call, lw_layout layout);

/* Of a node with LW_HAS_FILTER. */
lw_filter lw_filter_of(const lw_node *node);

/* Sets data and bias. */
lw_status lw_load_filter(lw_graph *graph, const lw_node *node, lw_filter *filter);

/* Direct sums of whole numbers are exact, so 'auto' keeps such a filter from Winograd. */
bool lw_has_whole_weights(const lw_filter *filter);
bool lw_are_whole(const float *values, size_t count);

/* Stands for the node's filter and bias, and the order that they are read in. */
lw_identity lw_weights_identity(const lw_node *node);

#endif
