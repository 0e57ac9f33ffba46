/* Chooses the route and the block size of a channelwise operator. */
#include "ops/channelwise.h"
#include "ops/memory.h"

int32_t lw_tune[8];
#define TUNE(i, d) (lw_tune[i] ? lw_tune[i] : (d))

static lw_route choose_route(const lw_geometry *geometry, int32_t lanes) {
  if (geometry->output_channels < lanes) return LW_ROUTE_BANDS;
  if (geometry->layout == LW_LAYOUT_NCHW) return LW_ROUTE_PLANES;
  return geometry->output_channels > geometry->channels ? LW_ROUTE_REPEATED : LW_ROUTE_IN_PLACE;
}

/* The input cells along one axis that a block of `outputs` reads. */
static uint64_t cells(const lw_axis *axis, int32_t outputs) {
  return (uint64_t)lw_min(lw_span(axis, outputs), axis->in);
}

/* Roughly the pixels that a block keeps in cache. */
static uint64_t block_pixels(const lw_axis axis[2], const int32_t extent[2]) {
  return cells(&axis[LW_Y], extent[LW_Y]) * cells(&axis[LW_X], extent[LW_X]) +
         (uint64_t)extent[LW_Y] * (uint64_t)extent[LW_X];
}

/* Halves the block until it fits `pixels`. Rows go first, as long ones read best from memory, but
 * not so far that neighbouring blocks stage mostly the same cells. */
static void fit_extent(const lw_axis axis[2], uint64_t pixels, int32_t extent[2]) {
  int32_t least[2];
  for (int i = LW_Y; i <= LW_X; i++) {
    const int32_t shared = lw_span(&axis[i], 1) / axis[i].stride - 1;
    least[i] = i == LW_Y ? lw_max(TUNE(0, 4) * lw_min(shared, 16), 1) : lw_max(4 * lw_min(shared, 16), TUNE(1, 64));
    extent[i] = axis[i].out;
  }
  for (int i = LW_Y; i <= LW_X; i++) {
    while (block_pixels(axis, extent) > pixels && extent[i] >= 2 * least[i]) {
      extent[i] = (extent[i] + 1) / 2;
    }
  }
}

static void choose_blocks(lw_channelwise *op, bool separable) {
  const lw_axis *axis = op->geometry.axis;
  const int32_t lanes = op->kernels->lanes;
  const uint64_t vector_bytes = (uint64_t)lanes * sizeof(float);
  int32_t group = 1;
  if (op->route == LW_ROUTE_BANDS) {
    if (op->geometry.layout == LW_LAYOUT_NHWC) group = op->vectors;
    fit_extent(axis, TUNE(2, 65536) / (vector_bytes * (uint64_t)group), op->extent);
    op->band_axis = lw_length(lw_interior(&axis[LW_Y])) < 2 * lanes &&
                            axis[LW_X].out > axis[LW_Y].out ? LW_X : LW_Y;
    const int along = op->band_axis;
    op->extent[along] = lw_min(op->extent[along], lw_divide_up(axis[along].out, lanes));
  } else if (op->route == LW_ROUTE_PLANES) {
    const uint64_t pixels = TUNE(3, 32768) / vector_bytes;
    fit_extent(axis, pixels, op->extent);
    group = lw_max((int32_t)(TUNE(4, 16384) / vector_bytes / block_pixels(axis, op->extent)), 1);
  } else {
    group = lw_min(op->vectors, TUNE(5, 1024) / lanes);
    const bool is_staged = separable || op->route == LW_ROUTE_REPEATED;
    fit_extent(axis, (is_staged ? TUNE(6, 131072) : TUNE(7, 1<<20)) / (vector_bytes * (uint64_t)group), op->extent);
  }
  op->groups = lw_divide_up(op->vectors, group);
  for (int i = LW_Y; i <= LW_X; i++) {
    const int32_t bands = op->route == LW_ROUTE_BANDS && i == op->band_axis ? lanes : 1;
    op->blocks[i] = lw_divide_up(lw_divide_up(axis[i].out, bands), op->extent[i]);
  }
}

static void lay_out_scratch(lw_channelwise *op, bool separable) {
  const lw_axis *axis = op->geometry.axis;
  const uint64_t lanes = (uint64_t)op->kernels->lanes;
  const uint64_t pixel = lanes * (uint64_t)lw_divide_up(op->vectors, op->groups);
  const uint64_t rows = (uint64_t)op->extent[LW_Y], columns = cells(&axis[LW_X], op->extent[LW_X]);
  const uint64_t input_pixels = cells(&axis[LW_Y], op->extent[LW_Y]) * columns;
  uint64_t input = input_pixels * pixel, output = rows * (uint64_t)op->extent[LW_X] * pixel;
  if (op->route == LW_ROUTE_IN_PLACE) input = output = 0;
  if (op->route == LW_ROUTE_REPEATED) {
    input += lanes;
    output = 0;
  }
  const uint64_t kernel = separable ? rows * columns * pixel : 0;
  op->staged_output = (size_t)input;
  op->kernel_scratch = (size_t)(input + output);
  op->op.scratch_bytes = (input + output + kernel) * sizeof(float);
}

lw_status lw_make_channelwise(lw_op_request *request, const lw_geometry *geometry,
                              lw_block_kernel *kernel, size_t lane_weights, bool separable) {
  const int32_t lanes = request->kernels->lanes, channels = geometry->output_channels;
  const lw_route route = choose_route(geometry, lanes);
  const int32_t vectors = route == LW_ROUTE_BANDS ? channels : lw_divide_up(channels, lanes);
  const uint64_t head = lw_whole_lines(sizeof(lw_channelwise));
  const uint64_t vector_weights = (uint64_t)lane_weights * (uint64_t)lanes;
  lw_channelwise *op = lw_allocate(head + (uint64_t)vectors * vector_weights * sizeof(float));
  if (!op) return lw_fail_to_allocate(request->report);

  *op = (lw_channelwise){.op.run = lw_run_channelwise,
                         .kernels = request->kernels,
                         .kernel = kernel,
                         .geometry = *geometry,
                         .route = route,
                         .multiplier = channels / geometry->channels,
                         .vectors = vectors,
                         .vector_weights = (size_t)vector_weights,
                         .weights = (float *)op + head / sizeof(float)};
  choose_blocks(op, separable);
  lay_out_scratch(op, separable);
  op->op.tasks = geometry->batch * op->groups * op->blocks[LW_Y] * op->blocks[LW_X];
  request->op = &op->op;
  return LW_OK;
}

int32_t lw_lane_channel(const lw_channelwise *op, int32_t vector, int32_t lane) {
  const int32_t lanes = op->kernels->lanes, channels = op->geometry.output_channels;
  if (op->route == LW_ROUTE_BANDS) return vector;
  if (op->route == LW_ROUTE_PLANES) return lw_min(vector * lanes + lane, channels - 1);
  return lw_min(vector * lanes, channels - lanes) + lane;
}
