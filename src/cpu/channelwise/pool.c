#include "metal/metal.h"
#include "cpu/channelwise/channelwise.h"

static lw_status check_pool(lw_op_request *request, lw_pooling *pooling,
                            const lw_pool_options *pool, const lw_window_options *options,
                            lw_geometry *geometry) {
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
  /* Zeros round the input are the same as padding only to an average that counts all of it. */
  if (*pooling == LW_MAXIMUM || (*pooling == LW_AVERAGE && has_padding)) request->margins = NULL;
  LW_TRY(lw_slide_window(request, &window, options, geometry));
  if (request->folds_margins) *pooling = LW_AVERAGE_WITH_PADDING;
  return LW_OK;
}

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
      *y = (lw_axis){
          .in = cells, .out = 1, .kernel = cells, .stride = 1, .dilation = 1, .padded = cells};
      *x = (lw_axis){.in = 1, .out = 1, .kernel = 1, .stride = 1, .dilation = 1, .padded = 1};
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

lw_status lw_make_pool(lw_op_request *request, lw_pooling pooling, const lw_pool_options *pool,
                       const lw_window_options *options) {
  lw_geometry geometry;
  LW_TRY(check_pool(request, &pooling, pool, options, &geometry));
  LW_IF_METAL(request->gpu_buffers, lw_make_metal_pool(request, pooling, &geometry));
  merge_planes(&geometry);
  if (pooling == LW_MAXIMUM && pairs_halves(&geometry, request->kernels->lanes)) {
    pooling = LW_MAXIMUM_OF_HALVES;
    geometry.dtype = LW_FLOAT32;
    geometry.output_channels = geometry.channels /= 2;
  }
  lw_channelwise_needs needs = choose_kernel(request->kernels, &geometry, pooling);
  needs.pooling = pooling;
  return lw_make_channelwise(request, &geometry, &needs);
}
