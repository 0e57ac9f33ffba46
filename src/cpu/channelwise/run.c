/* Runs one block of a channelwise operator: stage, compute, unstage. */
#include "cpu/channelwise/channelwise.h"
#include "cpu/map/epilogue.h"

typedef struct {
  const lw_channelwise *op;
  float *scratch;
  lw_range vectors;
} task;

static void compute(const task *job, const lw_region *region, int32_t channels, int32_t planes) {
  const lw_channelwise *op = job->op;
  lw_block block = {
      .axis = {region->axis[LW_Y], region->axis[LW_X]},
      .input = region->input.data,
      .output = region->output.data,
      .channels = channels,
      .planes = planes,
      .clamp = op->geometry.clamp,
      .weights = op->weights ? op->weights + (size_t)job->vectors.begin * op->vector_weights : NULL,
      .scratch = lw_to(job->scratch, op->kernel_scratch),
      .scratch_rows = op->scratch_rows,
      .pooling = op->pooling};
  for (int i = LW_Y; i <= LW_CHANNEL; i++) {
    block.input_step[i] = region->input.step[i];
    block.output_step[i] = region->output.step[i];
  }
  op->kernel(&block);
  if (op->vector_weights == 0 && block.clamp.enabled)
    lw_clamp_view(op->kernels, block.clamp, &region->output, (lw_range){0, channels * planes});
}

/* The same region in scratch. */
static lw_region in_scratch(const task *job, const lw_region *region, int32_t depth) {
  lw_region staged = *region;
  staged.input = lw_pixel_view(job->scratch, region->input.size, depth);
  staged.output =
      lw_pixel_view(lw_to(job->scratch, job->op->staged_output), region->output.size, depth);
  return staged;
}

static void run_in_place(const task *job, lw_region region, lw_range channels) {
  region.input.data += (size_t)channels.begin * region.input.step[LW_CHANNEL];
  region.output.data += (size_t)channels.begin * region.output.step[LW_CHANNEL];
  const bool is_planar = job->op->route == LW_ROUTE_PLANAR;
  compute(job, &region, is_planar ? 1 : lw_length(channels), is_planar ? lw_length(channels) : 1);
}

static void run_staged(const task *job, const lw_region *region, lw_range channels) {
  const lw_channelwise *op = job->op;
  const bool is_planar = op->route == LW_ROUTE_PLANES;
  const int32_t count = is_planar ? lw_length(job->vectors) * op->lanes : lw_length(channels);
  /* Transposing and depthwise tiles both go from pixel to pixel. Other copies are faster unbroken.
   */
  const bool is_spaced = is_planar || (op->multiplier == 1 && op->vector_weights > 0);
  lw_region staged = in_scratch(job, region, is_spaced ? lw_spaced_depth(count) : count);
  if (!lw_stages_output(op)) {
    staged.output = region->output;
    staged.output.data += (size_t)channels.begin * sizeof(float);
  }
  lw_stage(op->kernels, &region->input, channels, op->multiplier, &staged.input);
  compute(job, &staged, count, 1);
  if (lw_stages_output(op)) lw_unstage(op->kernels, &region->output, channels, &staged.output);
}

/* Computes `total` outputs along the band axis, of which `region` holds the first lane's. */
static void run_band(const task *job, const lw_region *region, int32_t total) {
  const lw_channelwise *op = job->op;
  const int along = op->band_axis;
  const int32_t lanes = op->lanes, band = region->axis[along].out;
  const int32_t first = job->vectors.begin, depth = lw_length(job->vectors) * lanes;
  const int32_t copies = op->geometry.layout == LW_LAYOUT_NCHW ? 1 : op->multiplier;
  const lw_region staged = in_scratch(job, region, depth);
  const size_t vector = (size_t)lanes * sizeof(float);
  lw_lane_copy in = lw_lane_copy_of(&region->input, job->scratch, (size_t)copies * vector,
                                    staged.input.step[LW_Y]);
  lw_lane_copy out = lw_lane_copy_of(&region->output, (float *)staged.output.data, vector,
                                     staged.output.step[LW_Y]);
  for (int32_t lane = 0; lane < lanes; lane++) {
    const size_t shift = (size_t)lw_min(lane * band, total - band);
    in.offsets[lane] = shift * (size_t)region->axis[along].stride * region->input.step[along] +
                       (size_t)(first / op->multiplier) * region->input.step[LW_CHANNEL];
    out.offsets[lane] =
        shift * region->output.step[along] + (size_t)first * region->output.step[LW_CHANNEL];
  }
  for (int32_t copy = 0; copy < copies; copy++, in.vectors += lanes)
    op->kernels->interleave[op->geometry.dtype](&in);
  compute(job, &staged, depth, 1);
  op->kernels->deinterleave[op->geometry.dtype](&out);
}

/* Lanes share one geometry, so only outputs that read no padding along the band axis are dealt
 * out. For the few others, every lane computes the same. */
static void run_bands(const task *job, const lw_region *image, lw_range outputs[2]) {
  const int along = job->op->band_axis;
  const lw_range all = outputs[along], interior = lw_interior(&image->axis[along]);
  for (int32_t next = all.begin, total; next < all.end; next += total) {
    int32_t band;
    if (lw_holds(interior, next)) {
      total = lw_min(interior.end, all.end) - next;
      band = lw_divide_up(total, job->op->lanes);
    } else {
      const int32_t end = next < interior.begin ? lw_min(interior.begin, all.end) : all.end;
      total = band = lw_min(end - next, job->op->extent[along]);
    }
    outputs[along] = (lw_range){next, next + band};
    const lw_region region = lw_subregion(image, outputs);
    run_band(job, &region, total);
  }
}

void lw_run_channelwise(const lw_op *base, const lw_buffers *buffers, int32_t index) {
  const lw_channelwise *op = (const lw_channelwise *)base;
  const lw_geometry *geometry = &op->geometry;

  /* Tasks follow the order of memory. */
  lw_range outputs[2];
  int32_t group = geometry->layout == LW_LAYOUT_NHWC ? lw_take_digit(&index, op->groups) : 0;
  lw_take_block(&index, geometry->axis, op->task_extent, outputs);
  if (geometry->layout == LW_LAYOUT_NCHW) group = lw_take_digit(&index, op->groups);
  const task job = {op, buffers->scratch, lw_share(op->vectors, group, op->groups)};
  const lw_region image = lw_image_region(geometry, buffers, index);
  const lw_region region = lw_subregion(&image, outputs);
  const int32_t lanes = op->route == LW_ROUTE_PLANAR || op->route == LW_ROUTE_BANDS ? 1 : op->lanes;
  const lw_range channels = {job.vectors.begin * lanes,
                             lw_min(job.vectors.end * lanes, geometry->output_channels)};
  if (op->route == LW_ROUTE_BANDS) {
    run_bands(&job, &image, outputs);
  } else if (op->route == LW_ROUTE_IN_PLACE || op->route == LW_ROUTE_PLANAR) {
    run_in_place(&job, region, channels);
  } else {
    run_staged(&job, &region, channels);
  }
  lw_finish_view(base->epilogue, 0, buffers, &region.output, channels);
}
