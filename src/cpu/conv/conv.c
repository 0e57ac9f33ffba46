/* Makes a dense convolution: its algorithm, its blocks and its memory. */
#include "cpu/conv/conv.h"
#include "base/memory.h"
#include "cpu/channelwise/channelwise.h"
#include "cpu/operators.h"

/* A block's matrices stay in the second-level cache, unless that leaves them too few rows to be
 * worth a pass over the filter. */
enum { BLOCK_BYTES = 256 << 10, FEWEST_ROWS = 48, FEWEST_TILES = 16 };

/* Pointwise windows ignore rows, so the image may as well be a single one. */
static void join_rows(lw_axis axis[2]) {
  axis[LW_X].padded = axis[LW_X].in = axis[LW_X].out *= axis[LW_Y].out;
  axis[LW_Y].padded = axis[LW_Y].in = axis[LW_Y].out = 1;
}

/* Blocks of about `wanted` units of `side` x `side` outputs: whole rows, or equal parts of one.
 * Returns the units in a block. */
static int32_t choose_extent(lw_conv *op, int32_t side, int32_t wanted) {
  const int32_t down = lw_divide_up(op->geometry.axis[LW_Y].out, side);
  const int32_t across = lw_divide_up(op->geometry.axis[LW_X].out, side);
  const int32_t parts = lw_max(across / wanted, 1), tile = op->kernels->tile_rows;
  const int32_t columns = lw_min(lw_divide_up(lw_divide_up(across, parts), tile) * tile, across);
  const int32_t rows = lw_divide_up(down, lw_max(down / lw_divide_up(wanted, columns), 1));
  op->extent[LW_Y] = rows * side;
  op->extent[LW_X] = columns * side;
  return rows * columns;
}

/* Units for one block, of an image's `total`: as many as the cache holds, or fewer for threads. */
static int32_t units_in_block(uint64_t floats_each, int32_t total, int32_t tasks, int32_t fewest) {
  const int32_t cached = (int32_t)(BLOCK_BYTES / sizeof(float) / floats_each);
  return lw_max(lw_min(cached, total / tasks), fewest);
}

/* The bytes of `pixels` staged pixels, and of the spare vector after them. */
static uint64_t staged_bytes(uint64_t pixels, int32_t channels) {
  return lw_whole_lines(pixels * (uint64_t)lw_spaced_depth(channels) * sizeof(float)) +
         LW_CACHE_LINE;
}

static void choose_blocks(lw_conv *op, int32_t threads) {
  const lw_axis *axis = op->geometry.axis;
  const uint64_t columns = (uint64_t)op->columns;
  const int32_t images = op->geometry.batch * op->groups,
                step = op->winograd ? op->winograd->outputs : 1;
  const int32_t units = lw_divide_up(axis[LW_Y].out, step) * lw_divide_up(axis[LW_X].out, step);
  const int32_t side = op->winograd ? lw_winograd_side(op->winograd) : 0;
  op->op.cost = (float)images * (float)units * (float)op->vectors *
                (op->winograd ? (float)(side * side) * (float)op->inputs : (float)op->depth);
  const int32_t tasks = lw_divide_up(lw_wanted_tasks(threads, op->op.cost), images);
  threads = lw_useful_threads(threads, op->op.cost);

  uint64_t bytes = 0;
  if (op->winograd) {
    const int32_t tiles = units_in_block((uint64_t)(side * side) * ((uint64_t)op->inputs + columns),
                                         units, tasks, FEWEST_TILES);
    bytes = lw_lay_out_winograd(op, choose_extent(op, step, tiles));
  } else if (op->goes_by_taps) {
    choose_extent(op, 1, units_in_block((uint64_t)op->inputs + columns, units, tasks, FEWEST_ROWS));
  } else if (op->reads_in_place) {
    const uint64_t cells = (uint64_t)axis[LW_Y].stride * (uint64_t)axis[LW_X].stride;
    choose_extent(
        op, 1, units_in_block(cells * (uint64_t)op->inputs + columns, units, tasks, FEWEST_ROWS));
    bytes = (uint64_t)(op->depth / op->inputs) * sizeof(size_t);
  } else {
    const int32_t pixels = choose_extent(
        op, 1, units_in_block((uint64_t)op->depth + columns, units, tasks, FEWEST_ROWS));
    if (!lw_is_pointwise(axis)) bytes = (uint64_t)pixels * (uint64_t)op->depth * sizeof(float);
  }
  op->staged_input = (size_t)(bytes = lw_whole_lines(bytes));
  if (lw_conv_stages_input(op) || op->reads_in_place) {
    int32_t (*const cells)(const lw_axis *, int32_t) = op->reads_in_place ? lw_span : lw_cells;
    bytes += staged_bytes((uint64_t)cells(&axis[LW_Y], op->extent[LW_Y]) *
                              (uint64_t)cells(&axis[LW_X], op->extent[LW_X]),
                          op->inputs);
  }
  op->staged_output = (size_t)bytes;
  if (lw_conv_stages_output(op))
    bytes += staged_bytes((uint64_t)op->extent[LW_Y] * (uint64_t)op->extent[LW_X], op->columns);
  op->op.scratch_bytes = bytes;

  /* Each slice prepares the block's input again, so there are only enough to even the threads out.
   */
  const int32_t blocks = images * lw_count_blocks(axis, op->extent);
  const bool is_uneven = tasks > 1 && blocks < 4 * threads && blocks % threads != 0;
  const int32_t wanted = is_uneven ? lw_max(lw_divide_up(threads, blocks), 2) : 1;
  op->slices = lw_min(wanted, lw_whole_panels(op));
  op->op.tasks = blocks * op->slices;
}

static lw_status add_dense(const lw_lowering *job, const lw_filter *filter,
                           const lw_geometry *geometry) {
  lw_conv *op = lw_add_op(job, sizeof *op, LW_PACKED_WEIGHTS);
  if (!op) return job->graph->status;
  const lw_attributes *options = job->node->attributes;
  op->op.run = lw_run_conv;
  op->kernels = job->kernels;
  op->geometry = *geometry;
  op->groups = filter->groups;
  op->inputs = geometry->channels / op->groups;
  op->outputs = geometry->output_channels / op->groups;
  op->columns = lw_max(op->outputs, job->kernels->lanes);
  op->vectors = lw_divide_up(op->columns, job->kernels->lanes);
  op->depth = filter->size[LW_Y] * filter->size[LW_X] * op->inputs;
  bool has_whole_weights;
  LW_TRY(lw_pack_filter(job, op, &has_whole_weights));
  if (options->algorithm == LW_ALGORITHM_WINOGRAD || !has_whole_weights)
    op->winograd = lw_choose_algorithm(op, options, (float)job->program->weight_bytes);
  op->goes_by_taps = lw_should_go_by_taps(op);
  op->reads_in_place = !op->goes_by_taps && lw_should_read_in_place(op);
  if (lw_is_pointwise(geometry->axis)) join_rows(op->geometry.axis);
  choose_blocks(op, job->threads);
  return op->winograd ? lw_transform_filter(job, op) : LW_OK;
}

lw_status lw_lower_conv(const lw_lowering *job) {
  const lw_filter filter = lw_filter_of(job->node);
  const lw_geometry geometry = lw_geometry_of(job->node);
  /* A group of one input channel is depthwise, and much faster so unless it has many outputs. That
   * copies the input for each output, which a stride would mostly waste. */
  const int32_t vectors = filter.groups == 1 && geometry.axis[LW_X].stride > 1 ? 1 : 2;
  const bool is_depthwise = filter.groups == geometry.channels &&
                            job->node->attributes->algorithm != LW_ALGORITHM_WINOGRAD &&
                            filter.outputs / filter.groups < vectors * job->kernels->lanes;
  if (is_depthwise || job->node->kind == LW_OP_DWCONV) return lw_add_depthwise(job, &geometry);
  return (lw_suits_planar_product(&filter, &geometry) ? lw_add_planar_product
                                                      : add_dense)(job, &filter, &geometry);
}
