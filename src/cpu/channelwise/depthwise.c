#include "base/memory.h"
#include "cpu/channelwise/channelwise.h"
#include "graph/filter.h"

/* For each vector of channels: its bias, then its taps row by row. */
static void pack_floats(const lw_channelwise *op, const lw_filter *filter, size_t taps, float *to) {
  const lw_kernels *kernels = op->kernels;
  const size_t lanes = (size_t)kernels->lanes, vector_bytes = lanes * sizeof(float);
  const size_t tap_bytes = filter->tap_step * sizeof(float);
  for (int32_t vector = 0; vector < op->vectors; vector++, to += op->vector_weights) {
    const bool taps_touch = filter->tap_step == 1;
    lw_lane_copy copy = {(void *)filter->data,  {0},        taps_touch ? 1 : taps, tap_bytes,
                         taps_touch ? taps : 1, to + lanes, vector_bytes,          vector_bytes};
    for (size_t lane = 0; lane < lanes; lane++) {
      const size_t channel = (size_t)lw_lane_channel(op, vector, (int32_t)lane);
      to[lane] = filter->bias ? filter->bias[channel] : 0;
      copy.offsets[lane] = channel * filter->output_step * sizeof(float);
    }
    if (filter->output_step == 1 &&
        copy.offsets[lanes - 1] - copy.offsets[0] == vector_bytes - sizeof(float)) {
      kernels->to_floats[LW_FLOAT32](&(lw_runs){lw_from(filter->data, copy.offsets[0]), to + lanes,
                                                lanes, taps, tap_bytes, vector_bytes});
    } else {
      kernels->interleave[LW_FLOAT32](&copy);
    }
    kernels->flush_subnormals(to + lanes, taps);
  }
}

static void pack_halves(const lw_channelwise *op, const lw_filter *filter, size_t taps,
                        uint16_t *to) {
  for (int32_t vector = 0; vector < op->vectors; vector++) {
    const size_t first = (size_t)lw_lane_channel(op, vector, 0);
    for (size_t row = 0; row <= taps; row++, to += LW_HALF_LANES) {
      float values[LW_HALF_LANES] = {0};
      for (size_t lane = 0; lane < LW_HALF_LANES && (row > 0 || filter->bias); lane++) {
        values[lane] =
            row == 0
                ? filter->bias[first + lane]
                : filter->data[(first + lane) * filter->output_step + (row - 1) * filter->tap_step];
      }
      op->kernels->from_floats[LW_FLOAT16](&(lw_runs){values, to, LW_HALF_LANES, 1, 0, 0});
    }
  }
}

/* A tile reads one cache line from each of its pixels, for several vectors in turn. Pixels a round
 * number of bytes apart share a few of a first-level cache's sets. If they would push each other
 * out, they are first copied to better places. */
static lw_route choose_route(const lw_geometry *geometry, int32_t lanes) {
  enum { CACHE_FLOATS = 8192, TILE_WIDTH = 8 };
  const lw_axis *y = &geometry->axis[LW_Y], *x = &geometry->axis[LW_X];
  const lw_route route = lw_vector_route(geometry, lanes);
  const int32_t room = CACHE_FLOATS / (geometry->input_pitch & -geometry->input_pitch);
  const int64_t lines = lw_min(y->kernel, y->in) *
                        (int64_t)lw_min((TILE_WIDTH - 1) * lw_min(x->stride, 2) + x->kernel, x->in);
  const bool is_crowded = geometry->input_pitch % LW_CROWDED_CHANNELS == 0 && lines > room;
  return route == LW_ROUTE_IN_PLACE && is_crowded ? LW_ROUTE_COPIED : route;
}

static lw_status pack_weights(const lw_lowering *job, const void *context, void *packed) {
  const lw_channelwise *op = context;
  lw_filter filter = lw_filter_of(job->node);
  LW_TRY(lw_load_filter(job->graph, job->node, &filter));
  const size_t taps = (size_t)filter.size[LW_Y] * (size_t)filter.size[LW_X];
  if (op->kernel == job->kernels->depthwise) {
    pack_floats(op, &filter, taps, packed);
  } else {
    pack_halves(op, &filter, taps, packed);
  }
  return LW_OK;
}

lw_status lw_add_depthwise(const lw_lowering *job, const lw_geometry *geometry) {
  lw_block_kernel *const half_kernel = job->program->cpu.half_depthwise;
  const bool adds_halves =
      half_kernel && geometry->dtype == LW_FLOAT16 && geometry->layout == LW_LAYOUT_NHWC &&
      geometry->output_channels == geometry->channels && geometry->channels >= LW_HALF_LANES;
  const lw_channelwise_needs needs = {
      .kernel = adds_halves ? half_kernel : job->kernels->depthwise,
      .route = adds_halves ? LW_ROUTE_IN_PLACE : choose_route(geometry, job->kernels->lanes),
      .lane_weights = 1 + (size_t)geometry->axis[LW_Y].kernel * (size_t)geometry->axis[LW_X].kernel,
      .adds_halves = adds_halves};
  lw_channelwise *op = lw_add_channelwise(job, geometry, &needs);
  if (!op) return job->graph->status;
  /* These two routes have the same channels in each lane. */
  const lw_route route = op->route == LW_ROUTE_COPIED ? LW_ROUTE_IN_PLACE : op->route;
  const lw_identity identity =
      lw_mix(lw_weights_identity(job->node), adds_halves ? LW_PACKED_HALF_LANES : LW_PACKED_LANES);
  op->weights =
      lw_pack(job, lw_mix(identity, route),
              (uint64_t)op->vectors * op->vector_weights * sizeof(float), pack_weights, op);
  return job->graph->status;
}
