/* Chooses the route and the block size of a channelwise operator. */
#include "base/memory.h"
#include "cpu/channelwise/channelwise.h"

/* Sizes in bytes, from measurement. Blocks are staged in the second-level cache. */
enum {
  STAGED_BLOCK = 128 << 10,
  UNSTAGED_BLOCK = 512 << 10, /* only keeps calls short, so that engines can swap in better code */
  SMALL_PLANES = 64 << 10,    /* how much of them goes into one block */
  SHORTEST_ROW = 8 << 10,     /* shorter pieces read poorly from memory */
  SEPARABLE_ROWS = 16 << 10,  /* between the two passes, in the first-level cache */
};

/* Results in one row of interleaved planes that repay a call of the kernel. */
enum { ROW_VECTORS = 48 };

/* Most channels in one block of NHWC. */
enum { STAGED_CHANNELS = 128, SEPARABLE_CHANNELS = 256, IN_PLACE_CHANNELS = 2048 };

lw_route lw_vector_route(const lw_geometry *geometry, int32_t lanes) {
  /* The edges of bands take passes of their own, which a tiny image does not repay. */
  const bool is_tiny = geometry->axis[LW_Y].out * geometry->axis[LW_X].out <= 16 * lanes;
  const bool fills_lanes = geometry->output_channels >= lanes;
  if (geometry->layout == LW_LAYOUT_NCHW && (fills_lanes || is_tiny)) return LW_ROUTE_PLANES;
  if (!fills_lanes) return LW_ROUTE_BANDS;
  const bool is_ready =
      geometry->output_channels == geometry->channels && geometry->dtype == LW_FLOAT32;
  return is_ready ? LW_ROUTE_IN_PLACE : LW_ROUTE_COPIED;
}

/* Roughly the pixels that a block keeps in cache. */
static uint64_t block_pixels(const lw_axis axis[2], const int32_t extent[2]) {
  return (uint64_t)lw_cells(&axis[LW_Y], extent[LW_Y]) *
             (uint64_t)lw_cells(&axis[LW_X], extent[LW_X]) +
         (uint64_t)extent[LW_Y] * (uint64_t)extent[LW_X];
}

/* Halves the block until it fits `bytes`. Rows go first, but never so far that neighbouring blocks
 * read mostly the same cells. */
static void fit_extent(lw_channelwise *op, int32_t bytes, int32_t pixel_floats) {
  const lw_axis *axis = op->geometry.axis;
  const int32_t pixel = pixel_floats * (int32_t)sizeof(float);
  for (int i = LW_Y; i <= LW_X; i++) op->extent[i] = axis[i].out;
  for (int i = LW_Y; i <= LW_X; i++) {
    const int32_t shared = lw_min(lw_span(&axis[i], 1) / axis[i].stride - 1, 16);
    const int32_t least = lw_max(3 * shared, i == LW_Y ? 1 : lw_max(SHORTEST_ROW / pixel, 32));
    while (block_pixels(axis, op->extent) > (uint64_t)(bytes / pixel) &&
           op->extent[i] >= 2 * least) {
      op->extent[i] = (op->extent[i] + 1) / 2;
    }
  }
}

/* How many sets of `planes` make a block. */
static int32_t planes_per_block(const lw_channelwise *op, int32_t bytes, int32_t planes) {
  const uint64_t each =
      block_pixels(op->geometry.axis, op->extent) * (uint64_t)planes * sizeof(float);
  return lw_max((int32_t)((uint64_t)bytes / each), 1);
}

/* Sets the extent, and returns the most vectors in a block. */
static int32_t choose_block(lw_channelwise *op, bool is_separable) {
  const lw_axis *axis = op->geometry.axis;
  const int32_t lanes = op->lanes;
  if (op->route == LW_ROUTE_BANDS) {
    const int32_t group = op->geometry.layout == LW_LAYOUT_NHWC ? op->vectors : 1;
    fit_extent(op, STAGED_BLOCK, group * lanes);
    const bool is_short = lw_length(lw_interior(&axis[LW_Y])) < 2 * lanes;
    const int along = op->band_axis = is_short && axis[LW_X].out > axis[LW_Y].out ? LW_X : LW_Y;
    op->extent[along] = lw_min(op->extent[along], lw_divide_up(axis[along].out, lanes));
    return group;
  }
  if (op->route == LW_ROUTE_PLANES) {
    /* Kernels are called for each row, so short rows need more channels to make up for that. Near
     * the edges, separable kernels have only the channels to fill registers with. */
    const int32_t row = lw_divide_up(axis[LW_X].out, axis[LW_X].dilation);
    const int32_t least = lw_min(lw_min(lw_divide_up(ROW_VECTORS, row), 8), op->vectors);
    fit_extent(op, STAGED_BLOCK * (least > 1 ? 2 : 1), least * lanes);
    return lw_max(planes_per_block(op, SMALL_PLANES, lanes), lw_max(least, is_separable ? 4 : 1));
  }
  if (op->route == LW_ROUTE_PLANAR) {
    fit_extent(op, UNSTAGED_BLOCK, 1);
    if (!is_separable) op->extent[LW_X] = axis[LW_X].out;
    return lanes * planes_per_block(op, UNSTAGED_BLOCK, lanes);
  }
  const bool is_staged = op->route == LW_ROUTE_COPIED;
  const bool reuses_columns = is_separable && axis[LW_X].out > 1 && axis[LW_Y].kernel > 1;
  const int32_t channels = is_staged        ? STAGED_CHANNELS
                           : reuses_columns ? SEPARABLE_CHANNELS
                                            : IN_PLACE_CHANNELS;
  const int32_t group = lw_min(op->vectors, channels / lanes);
  fit_extent(op, is_staged ? STAGED_BLOCK : UNSTAGED_BLOCK, group * lanes);
  /* A window can be too large for any block. Then it is staged a few channels at a time. */
  return is_staged ? lw_min(group, lw_max(planes_per_block(op, UNSTAGED_BLOCK, lanes), 4)) : group;
}

static void count_tasks(lw_channelwise *op) {
  for (int i = LW_Y; i <= LW_X; i++) {
    const bool is_banded = op->route == LW_ROUTE_BANDS && i == op->band_axis;
    op->task_extent[i] = op->extent[i] * (is_banded ? op->lanes : 1);
  }
  op->op.tasks =
      op->geometry.batch * op->groups * lw_count_blocks(op->geometry.axis, op->task_extent);
}

/* Threads get smaller blocks: of fewer planes, or of fewer rows, or else of fewer channels. */
static void cut_into_tasks(lw_channelwise *op, bool is_separable, int32_t threads) {
  const lw_axis *y = &op->geometry.axis[LW_Y], *x = &op->geometry.axis[LW_X];
  const float rows = (float)lw_min(y->kernel, y->in), columns = (float)lw_min(x->kernel, x->in);
  const float taps =
      is_separable ? 1.5F * (rows * (float)x->in / (float)x->out + columns) : rows * columns + 4;
  op->op.cost = (float)op->geometry.batch * (float)op->geometry.output_channels * (float)y->out *
                (float)x->out * taps / (float)op->lanes;
  op->groups = lw_divide_up(op->vectors, choose_block(op, is_separable));
  const bool is_planar = op->geometry.layout == LW_LAYOUT_NCHW;
  for (count_tasks(op); op->op.tasks < lw_wanted_tasks(threads, op->op.cost); count_tasks(op)) {
    /* A group keeps two vectors, since a ragged last one reaches back into the one before. */
    const bool has_channels = op->route != LW_ROUTE_BANDS && op->vectors >= 4 * op->groups;
    if (has_channels && (is_planar || op->extent[LW_Y] == 1)) {
      op->groups *= 2;
    } else if (op->extent[LW_Y] > 1) {
      op->extent[LW_Y] = (op->extent[LW_Y] + 1) / 2;
    } else {
      break;
    }
  }
}

static void lay_out_scratch(lw_channelwise *op, bool is_separable) {
  const lw_axis *axis = op->geometry.axis;
  const int32_t lanes = op->lanes;
  const int32_t channels =
      op->route == LW_ROUTE_PLANAR ? 1 : lanes * lw_divide_up(op->vectors, op->groups);
  const uint64_t pixel = (uint64_t)channels * sizeof(float);
  const uint64_t columns = (uint64_t)lw_cells(&axis[LW_X], op->extent[LW_X]);
  const bool stages_output = lw_stages_output(op);
  /* A group with fewer channels may be spaced where the largest is not. */
  const uint64_t staged_pixel = channels < LW_CROWDED_CHANNELS ? pixel : pixel + LW_CACHE_LINE;

  uint64_t bytes = 0;
  if (stages_output || op->route == LW_ROUTE_COPIED) {
    /* The spare line takes what the repeat kernel writes past the end. */
    bytes =
        lw_whole_lines((uint64_t)lw_cells(&axis[LW_Y], op->extent[LW_Y]) * columns * staged_pixel) +
        LW_CACHE_LINE;
  }
  op->staged_output = (size_t)bytes;
  if (stages_output)
    bytes += lw_whole_lines((uint64_t)op->extent[LW_Y] * (uint64_t)op->extent[LW_X] * staged_pixel);
  op->kernel_scratch = (size_t)bytes;
  if (is_separable) {
    op->scratch_rows =
        lw_min(lw_max((int32_t)(SEPARABLE_ROWS / (columns * pixel)), 1), op->extent[LW_Y]);
  }
  op->op.scratch_bytes = bytes + (uint64_t)op->scratch_rows * columns * pixel;
}

lw_channelwise *lw_add_channelwise(const lw_lowering *job, const lw_geometry *geometry,
                                   const lw_channelwise_needs *needs) {
  const int32_t lanes = needs->adds_halves ? LW_HALF_LANES : job->kernels->lanes,
                channels = geometry->output_channels;
  const lw_route route = needs->route;
  const int32_t vectors = route == LW_ROUTE_BANDS || route == LW_ROUTE_PLANAR
                              ? channels
                              : lw_divide_up(channels, lanes);
  const uint64_t vector_weights =
      (uint64_t)needs->lane_weights * (uint64_t)(needs->adds_halves ? lanes / 2 : lanes);
  lw_channelwise *op = lw_add_op(job, sizeof *op, LW_PACKED_WEIGHTS);
  if (!op) return NULL;

  *op = (lw_channelwise){.op = {.run = lw_run_channelwise, .epilogue = op->op.epilogue},
                         .kernels = job->kernels,
                         .kernel = needs->kernel,
                         .pooling = needs->pooling,
                         .geometry = *geometry,
                         .route = route,
                         .lanes = lanes,
                         .multiplier = channels / geometry->channels,
                         .vectors = vectors,
                         .vector_weights = (size_t)vector_weights};
  cut_into_tasks(op, needs->is_separable, job->threads);
  lay_out_scratch(op, needs->is_separable);
  return op;
}

int32_t lw_lane_channel(const lw_channelwise *op, int32_t vector, int32_t lane) {
  const int32_t lanes = op->lanes, channels = op->geometry.output_channels;
  if (op->route == LW_ROUTE_BANDS) return vector;
  if (op->route == LW_ROUTE_PLANES) return lw_min(vector * lanes + lane, channels - 1);
  return lw_min(vector * lanes, channels - lanes) + lane;
}
