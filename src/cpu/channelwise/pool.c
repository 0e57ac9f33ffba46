#include "cpu/channelwise/channelwise.h"
#include "cpu/operators.h"
#include "graph/emit.h"

/* With no weights, every plane of an NCHW batch is just another channel. */
static void merge_planes(lw_geometry *geometry) {
  if (geometry->layout == LW_LAYOUT_NHWC && geometry->channels > 1) return;
  geometry->layout = LW_LAYOUT_NCHW;
  geometry->output_channels = geometry->channels *= geometry->batch;
  geometry->batch = 1;
}

/* Separable kernels are vectorised in place, except along a strided row of few channels and at the
 * ends of a row. Where those are much of the work, it pays to fill the lanes first. */
static lw_route separable_route(const lw_geometry *geometry, int32_t lanes) {
  const lw_axis *x = &geometry->axis[LW_X];
  const lw_route in_place =
      geometry->layout == LW_LAYOUT_NCHW ? LW_ROUTE_PLANAR : LW_ROUTE_IN_PLACE;
  const int32_t interior = lw_length(lw_interior(x));
  const bool is_mostly_interior = interior >= 4 * lanes && interior >= 16 * (x->out - interior);
  const bool has_few_windows = x->stride >= 4 * lanes || (x->out < 4 && x->in >= 16 * lanes);
  /* Then the pass down the rows is nearly all of the work, if there are rows enough. */
  const bool is_mostly_vertical = has_few_windows && geometry->axis[LW_Y].kernel >= lanes;
  return geometry->dtype == LW_FLOAT32 &&
                 ((x->stride == 1 && is_mostly_interior) || is_mostly_vertical)
             ? in_place
             : lw_vector_route(geometry, lanes);
}

static bool is_float_planar(const lw_geometry *geometry) {
  return geometry->layout == LW_LAYOUT_NCHW && geometry->dtype == LW_FLOAT32;
}

static bool always_holds_input(const lw_axis *axis) {
  return axis->dilation == 1 && lw_length(lw_taps(axis, 0)) > 0 &&
         lw_length(lw_taps(axis, axis->out - 1)) > 0;
}

static bool covers_input(const lw_axis *axis) {
  return axis->kernel == axis->in && axis->padded == axis->in && axis->dilation == 1;
}

static lw_channelwise_needs choose_kernel(const lw_kernels *kernels, lw_geometry *geometry,
                                          lw_pooling pooling) {
  lw_axis *y = &geometry->axis[LW_Y], *x = &geometry->axis[LW_X];
  const int32_t cells = y->in * x->in;
  if (covers_input(y) && covers_input(x)) {
    if (pooling != LW_MAXIMUM && is_float_planar(geometry) && cells >= kernels->lanes &&
        cells <= LW_LARGEST_MEAN_PLANE) {
      return (lw_channelwise_needs){.kernel = kernels->mean_planes, .route = LW_ROUTE_PLANAR};
    }
    /* Where a pixel is a long enough run by itself, one pass down a single column does it all. */
    if (geometry->layout == LW_LAYOUT_NHWC && geometry->channels >= 512) {
      *y = lw_whole_axis(cells);
      *x = lw_whole_axis(1);
    }
  }

  const bool is_small = (x->kernel == 2 || (x->kernel == 3 && x->stride <= 2)) &&
                        y->kernel <= x->kernel && always_holds_input(y) && always_holds_input(x);
  if (!is_small) {
    return (lw_channelwise_needs){.kernel = kernels->pool_separably,
                                  .route = separable_route(geometry, kernels->lanes),
                                  .is_separable = true};
  }
  const bool has_slight_padding =
      x->pad <= x->kernel - 2 && lw_cell(x, x->out - 1, x->kernel - 1) <= x->in;
  if (kernels->pool_planes && is_float_planar(geometry) && x->stride <= 2 &&
      x->out + (x->pad == 0) > kernels->lanes && x->in >= x->stride * kernels->lanes &&
      has_slight_padding) {
    return (lw_channelwise_needs){.kernel = kernels->pool_planes, .route = LW_ROUTE_PLANAR};
  }
  return (lw_channelwise_needs){.kernel = kernels->pool_channels,
                                .route = lw_vector_route(geometry, kernels->lanes)};
}

/* Halves can be compared as they are, two to a lane, where neighbouring ones are two channels. */
static bool pairs_halves(const lw_geometry *geometry, int32_t lanes) {
  return geometry->dtype == LW_FLOAT16 && geometry->layout == LW_LAYOUT_NHWC &&
         geometry->channels % 2 == 0 && geometry->channels >= 2 * lanes &&
         !geometry->clamp.enabled && always_holds_input(&geometry->axis[LW_Y]) &&
         always_holds_input(&geometry->axis[LW_X]);
}

lw_status lw_add_pooling(const lw_lowering *job, lw_geometry geometry, lw_pooling pooling) {
  merge_planes(&geometry);
  if (pooling == LW_MAXIMUM && pairs_halves(&geometry, job->kernels->lanes)) {
    pooling = LW_MAXIMUM_OF_HALVES;
    geometry.dtype = LW_FLOAT32;
    geometry.input_pitch = geometry.output_pitch = geometry.output_channels = geometry.channels /=
        2;
  }
  lw_channelwise_needs needs = choose_kernel(job->kernels, &geometry, pooling);
  needs.pooling = pooling;
  lw_add_channelwise(job, &geometry, &needs);
  return job->graph->status;
}

static lw_status add_pool_node(const lw_lowering *job) {
  const lw_node *node = job->node;
  const lw_pooling average = node->attributes->count_padding ? LW_AVERAGE_WITH_PADDING : LW_AVERAGE;
  return lw_add_pooling(job, lw_geometry_of(node),
                        node->kind == LW_OP_MAXPOOL ? LW_MAXIMUM : average);
}

/* Halves are widened a window at a time, with a vector for each cell. Under a very large window,
 * the whole input takes less room. */
lw_status lw_lower_pool(const lw_lowering *job) {
  const lw_node *node = job->node;
  const int32_t *window = node->attributes->window;
  if (node->inputs[0]->type.dtype == LW_FLOAT32 || (int64_t)window[LW_Y] * window[LW_X] <= 1 << 14)
    return add_pool_node(job);
  lw_lowering part = *job;
  const lw_node *widen =
      lw_make_node(job->graph, LW_OP_CAST, node->inputs, 1, &(lw_attributes){.dtype = LW_FLOAT32});
  const lw_node *pool =
      widen ? lw_make_node(job->graph, node->kind, widen->outputs, 1, node->attributes) : NULL;
  lw_node *narrow = pool ? lw_make_node(job->graph, LW_OP_CAST, pool->outputs, 1,
                                        &(lw_attributes){.dtype = LW_FLOAT16})
                         : NULL;
  if (!narrow) return job->graph->status;
  narrow->outputs[0] = node->outputs[0];
  part.node = widen;
  LW_TRY(lw_lower_map(&part));
  part.node = pool;
  LW_TRY(add_pool_node(&part));
  part.node = narrow;
  return lw_lower_map(&part);
}
