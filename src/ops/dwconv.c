#include "ops/channelwise.h"
#include "ops/filter.h"

/* For each vector of channels: its bias, then its taps row by row. */
static void pack_weights(const lw_channelwise *op, const lw_filter *filter, size_t taps) {
  const size_t lanes = (size_t)op->kernels->lanes;
  float *to = op->weights;
  for (int32_t vector = 0; vector < op->vectors; vector++, to += op->vector_weights) {
    const float *from[LW_MAX_LANES];
    for (size_t lane = 0; lane < lanes; lane++) {
      const size_t channel = (size_t)lw_lane_channel(op, vector, (int32_t)lane);
      to[lane] = filter->bias ? filter->bias[channel] : 0;
      from[lane] = filter->data + channel * filter->output_step;
    }
    if (filter->output_step == 1 && from[lanes - 1] == from[0] + (lanes - 1)) {
      op->kernels->pack_vectors(from[0], filter->tap_step * sizeof(float), taps, to + lanes);
      continue;
    }
    for (size_t tap = 0; tap < taps; tap++) {
      for (size_t lane = 0; lane < lanes; lane++) {
        to[(1 + tap) * lanes + lane] = from[lane][tap * filter->tap_step];
      }
    }
    op->kernels->pack_vectors(to + lanes, lanes * sizeof(float), taps, to + lanes);
  }
}

/* A tile reads one cache line from each of its pixels. Pixels 2 KiB apart share two sets of a
 * first-level cache and push each other out, so those are first copied closer together. */
static lw_route choose_route(const lw_geometry *geometry, int32_t lanes) {
  const lw_route route = lw_vector_route(geometry, lanes);
  const bool is_crowded = geometry->channels % 512 == 0;
  return route == LW_ROUTE_IN_PLACE && is_crowded ? LW_ROUTE_REPEATED : route;
}

lw_status lw_make_dwconv(lw_op_request *request, const lw_weights *weights,
                         const lw_window_options *options) {
  lw_filter filter;
  lw_geometry geometry;
  LW_TRY(lw_check_convolution(request, weights, options, &filter, &geometry));
  const size_t taps = (size_t)filter.size[LW_Y] * (size_t)filter.size[LW_X];
  const lw_channelwise_needs needs = {.kernel = request->kernels->depthwise,
                                      .route = choose_route(&geometry, request->kernels->lanes),
                                      .lane_weights = 1 + taps};
  LW_TRY(lw_make_channelwise(request, &geometry, &needs));
  pack_weights((const lw_channelwise *)request->op, &filter, taps);
  return LW_OK;
}
