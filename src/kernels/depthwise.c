/* Depthwise convolution: covers a block with tiles. */
#include "kernels/depthwise_tiles.h"

/* Every row is cut the same way, so the cuts are worked out once, this many at a time. */
enum { CUT_BATCH = 8 };

typedef struct {
  const lw_tile *tile;
  size_t input, output; /* offsets within a row */
  int32_t tiles, skip_left, skip_right;
} cut;

/* The widest tile that fits, except that 14 outputs become 7 + 7 rather than 8 + 4 + 2. */
static const lw_tile *widest_tile(const lw_tile *tile, int32_t outputs) {
  while (tile->width > outputs) tile++;
  const bool has_twin = tile->width > 2 && tile[1].width == tile->width - 1;
  if (!has_twin || outputs % tile->width == 0) return tile;
  return lw_divide_up(outputs, tile->width) * tile[1].width <= outputs ? tile + 1 : tile;
}

/* Cuts the next run from a row, starting at output `first`. */
static cut cut_run(const lw_block *block, lw_tile_set set, int32_t first) {
  const lw_axis *x = &block->axis[LW_X];
  const lw_range within_reach =
      lw_inside(set.reach - x->pad, x->stride, x->out, x->in + 2 * set.reach - lw_span(x, 1) + 1);
  const int32_t outputs = lw_holds(within_reach, first) ? within_reach.end - first : 1;
  const lw_tile *tile = widest_tile(set.tiles, outputs);
  const lw_range taps = lw_taps(x, first);
  const int32_t cell = lw_length(taps) > 0 ? lw_cell(x, first, taps.begin) : 0;

  cut run = {.tile = tile,
             .input = (size_t)cell * block->input_step[LW_X],
             .output = (size_t)first * block->output_step[LW_X],
             .tiles = 1,
             .skip_left = taps.begin,
             .skip_right = x->kernel - lw_taps(x, first + tile->width - 1).end};
  if (run.skip_left == 0 && run.skip_right == 0) {
    const int32_t unpadded = lw_interior(x).end - first;
    while ((run.tiles + 1) * tile->width <= unpadded &&
           widest_tile(set.tiles, outputs - run.tiles * tile->width) == tile) {
      run.tiles++;
    }
  }
  return run;
}

static void sweep_rows(const lw_block *block, const cut *cuts, const cut *end) {
  const lw_axis *y = &block->axis[LW_Y];
  const size_t row_weights = (size_t)block->axis[LW_X].kernel * sizeof(vec);
  lw_run run = {.vector_weights = sizeof(vec) + (size_t)y->kernel * row_weights,
                .row_step = block->input_step[LW_Y] * (size_t)y->dilation,
                .last_vector = (size_t)block->channels * CHANNEL_BYTES - sizeof(vec)};
  vec_store(run.min, vec_splat(block->clamp.min));
  vec_store(run.max, vec_splat(block->clamp.max));

  for (int32_t row = 0; row < y->out; row++) {
    const lw_range taps = lw_taps(y, row);
    const int32_t cell = lw_length(taps) > 0 ? lw_cell(y, row, taps.begin) : 0;
    const float *input = lw_from(block->input, (size_t)cell * block->input_step[LW_Y]);
    float *output = lw_to(block->output, (size_t)row * block->output_step[LW_Y]);
    run.first_weight = sizeof(vec) + (size_t)taps.begin * row_weights;
    run.end_weight = sizeof(vec) + (size_t)taps.end * row_weights;
    for (const cut *next = cuts; next < end; next++) {
      run.input = lw_from(input, next->input);
      run.output = lw_to(output, next->output);
      run.tiles = next->tiles;
      run.skip_left = next->skip_left;
      run.skip_right = next->skip_right;
      next->tile->convolve(block, &run);
    }
  }
}

static void sweep(const lw_block *block) {
  const lw_axis *x = &block->axis[LW_X];
  const lw_tile_set set = lw_depthwise_tiles(x->kernel, x->stride, x->dilation);
  for (int32_t column = 0; column < x->out;) {
    cut cuts[CUT_BATCH], *end = cuts;
    for (; end < cuts + CUT_BATCH && column < x->out; end++) {
      *end = cut_run(block, set, column);
      column += end->tiles * end->tile->width;
    }
    sweep_rows(block, cuts, end);
  }
}

/* Every d-th output of a dilated, unstrided row is an undilated row over every d-th input. */
static lw_block dilation_phase(const lw_block *block, int32_t phase) {
  const lw_axis *x = &block->axis[LW_X];
  const int32_t start = phase - x->pad;
  const int32_t pad = start < 0 ? lw_divide_up(-start, x->dilation) : 0;
  const int32_t first_cell = start + pad * x->dilation;
  lw_block part = *block;
  part.axis[LW_X].in = lw_max(lw_divide_up(x->in - first_cell, x->dilation), 0);
  part.axis[LW_X].out = lw_divide_up(x->out - phase, x->dilation);
  part.axis[LW_X].dilation = 1;
  part.axis[LW_X].pad = pad;
  part.input = lw_from(part.input, (size_t)lw_min(first_cell, x->in - 1) * block->input_step[LW_X]);
  part.output = lw_to(part.output, (size_t)phase * block->output_step[LW_X]);
  part.input_step[LW_X] *= (size_t)x->dilation;
  part.output_step[LW_X] *= (size_t)x->dilation;
  return part;
}

void lw_depthwise(const lw_block *block) {
  const lw_axis *x = &block->axis[LW_X];
  if (x->dilation == 1 || x->stride > 1 || lw_depthwise_tiles(x->kernel, 1, 1).reach == 0) {
    sweep(block);
    return;
  }
  for (int32_t phase = 0; phase < lw_min(x->dilation, x->out); phase++) {
    const lw_block part = dilation_phase(block, phase);
    sweep(&part);
  }
}
